#include "inspect/order_rules.h"

#include <string.h>

const sinew_order_rule sinew_order_rules[] = {
    {"retarget", .ignores_parents = true},
    {"animate", .ignores_parents = true},
    {"look", .ignores_parents = true},
    {"eye_gaze", .ignores_parents = true},
    {"copy_constraint", .ignores_parents = true},
    {"convert_constraint", .ignores_parents = true},
    {"node_constraint", .ignores_parents = true},
    {"twist_disperser", .ignores_parents = true},
    {"angular_velocity_limit", .ignores_parents = true},
    {"dynamic_bone", .ignores_parents = true},
    {"spring_chain", .is_spring = true},
    {"spring_tree", .is_spring = true},
    {"wiggle_rotation", .is_spring = true},
    {"wiggle_position", .is_spring = true},
    {"breathing", .ignores_parents = true},
    {"weapon_sway", .ignores_parents = true},
    {"step", .ignores_parents = true},
    {"hit_reaction", .ignores_parents = true, .is_flinch = true},
    {"ragdoll", .ignores_parents = true, .is_flinch = true},
    {0},
};

static const sinew_order_rule *rule_for(const char *type)
{
    const sinew_order_rule *rule = sinew_order_rules;
    while (rule->type && strcmp(rule->type, type) != 0) {
        rule++;
    }
    return rule;
}

bool sinew_order_matters(const char *first_type, const char *later_type)
{
    const sinew_order_rule *first = rule_for(first_type);
    return rule_for(later_type)->is_flinch ? first->is_spring : !first->ignores_parents;
}
