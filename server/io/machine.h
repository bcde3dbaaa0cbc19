/* What this process may use of the machine, its container's limits included. */
#ifndef SINEW_SERVER_MACHINE_H
#define SINEW_SERVER_MACHINE_H

#include <stddef.h>

/* Each is infinity if there is no limit. */
typedef struct sinew_cgroup_limits {
    double processors, bytes;
} sinew_cgroup_limits;

/* The tightest limits of a control group and those above it, in either version. membership is
 * usually /proc/self/cgroup, and mount /sys/fs/cgroup. */
sinew_cgroup_limits sinew_cgroup_limits_read(const char *membership, const char *mount);

typedef struct sinew_machine {
    size_t processors, descriptors;
    double bytes;
} sinew_machine;

/* Also raises the limit on file descriptors as far as it goes. */
sinew_machine sinew_machine_measure(void);

#endif
