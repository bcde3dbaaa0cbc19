/* Reading a container's limits, from made-up control groups. */
#include "check.h"
#include "io/machine.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 256 };

/* entries has pairs of a path and its text, or NULL for a folder. "self" is the membership. */
static sinew_cgroup_limits quota_in(const char *const *entries, size_t count)
{
    char root[] = "/tmp/sinew-test-XXXXXX", path[PATH_SIZE];
    present(mkdtemp(root));
    for (size_t i = 0; i < count; i += 2) {
        snprintf(path, sizeof path, "%s/%s", root, entries[i]);
        if (entries[i + 1]) {
            FILE *file = present(fopen(path, "w"));
            fputs(entries[i + 1], file);
            fclose(file);
        } else {
            assert_int_equal(mkdir(path, 0700), 0);
        }
    }
    snprintf(path, sizeof path, "%s/self", root);
    sinew_cgroup_limits quota = sinew_cgroup_limits_read(path, root);
    for (; count > 0; count -= 2) {
        snprintf(path, sizeof path, "%s/%s", root, entries[count - 2]);
        assert_int_equal(remove(path), 0);
    }
    assert_int_equal(rmdir(root), 0);
    return quota;
}

#define QUOTA_IN(...)                                                                              \
    quota_in((const char *[]){__VA_ARGS__}, SINEW_COUNT(((const char *[]){__VA_ARGS__})))

static void the_tightest_limit_above_the_group_counts(void **state)
{
    (void)state;
    sinew_cgroup_limits quota =
        QUOTA_IN("self", "0::/pod/box\n", "pod", NULL, "pod/box", NULL, "pod/cpu.max",
                 "250000 100000\n", "pod/box/cpu.max", "max 100000\n", "pod/memory.max", "4096\n",
                 "pod/box/memory.max", "1024\n");
    assert_true(quota.processors == 2.5 && quota.bytes == 1024);
}

static void version_1_is_found_where_a_container_mounts_it(void **state)
{
    (void)state;
    sinew_cgroup_limits quota = QUOTA_IN(
        "self", "5:memory:/docker/1f\n4:cpu,cpuacct:/docker/1f\n0::/\n", "memory", NULL,
        "cpu,cpuacct", NULL, "memory/memory.limit_in_bytes", "2048\n",
        "cpu,cpuacct/cpu.cfs_quota_us", "50000\n", "cpu,cpuacct/cpu.cfs_period_us", "100000\n");
    assert_true(quota.processors == 0.5 && quota.bytes == 2048);
}

static void no_limit_is_infinity(void **state)
{
    (void)state;
    sinew_cgroup_limits quota =
        QUOTA_IN("self", "nonsense\n1:cpu:/\n0::/\n", "cpu.max", "", "memory.max", "max\n", "cpu",
                 NULL, "cpu/cpu.cfs_quota_us", "-1\n", "cpu/cpu.cfs_period_us", "100000\n");
    assert_true(quota.processors == HUGE_VAL && quota.bytes == HUGE_VAL);
    assert_true(sinew_cgroup_limits_read("/absent", "/absent").processors == HUGE_VAL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tightest_limit_above_the_group_counts),
        cmocka_unit_test(version_1_is_found_where_a_container_mounts_it),
        cmocka_unit_test(no_limit_is_infinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
