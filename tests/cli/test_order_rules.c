#include "inspect/order_rules.h"

#include <sinew/world.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <string.h>

static void each_row_names_a_built_in_type_that_no_other_row_names(void **state)
{
    (void)state;
    sinew_world *world;
    assert_int_equal(sinew_world_create(NULL, &world, NULL), SINEW_OK);
    size_t count;
    const sinew_modifier_type *const *types = sinew_world_types(world, &count);
    for (const sinew_order_rule *rule = sinew_order_rules; rule->type; rule++) {
        size_t found = 0;
        while (found < count && strcmp(types[found]->name, rule->type) != 0) {
            found++;
        }
        if (found == count) {
            fail_msg("there is no modifier type \"%s\"", rule->type);
        }
        for (const sinew_order_rule *earlier = sinew_order_rules; earlier < rule; earlier++) {
            assert_string_not_equal(earlier->type, rule->type);
        }
    }
    sinew_world_destroy(world);
}

static void a_type_without_a_row_follows_the_general_rule(void **state)
{
    (void)state;
    assert_true(sinew_order_matters("unlisted", "look_at"));
    assert_true(sinew_order_matters("spring_chain", "unlisted"));
    assert_false(sinew_order_matters("breathing", "unlisted"));
    assert_false(sinew_order_matters("unlisted", "hit_reaction"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_row_names_a_built_in_type_that_no_other_row_names),
        cmocka_unit_test(a_type_without_a_row_follows_the_general_rule),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
