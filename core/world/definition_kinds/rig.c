/* How a world takes, stores and gives back rigs. */

#include "support/text.h"
#include "world/definition_type.h"

static sinew_status build(sinew_world *world, const void *def, const void **built,
                          sinew_error *error)
{
    sinew_rig *rig;
    sinew_status status = sinew_rig_build(&world->allocator, def, &rig, error);
    *built = rig;
    if (status == SINEW_OK) {
        status = sinew_check_name(rig->header.name, SINEW_MAX_NAME, "name", error);
    }
    if (status == SINEW_OK) {
        sinew_character_costs none = {0}, costs = {.bones = (uint32_t)rig->count};
        status = sinew_cost_budget_check_character(&world->budget, &none, &costs, error);
        sinew_fail_within(error, status, "bones");
    }
    return status;
}

static const void *archive(sinew_archive *a, const void *object)
{
    const sinew_rig *rig = object;
    sinew_rig_def def = rig ? rig->def : (sinew_rig_def){sizeof def};
    sinew_archive_text(a, &def.name);
    sinew_bone_def *bones = sinew_archive_list(a, &def.bones, &def.bone_count, sizeof *bones);
    for (size_t i = 0; i < def.bone_count; i++) {
        sinew_archive_text(a, &bones[i].name);
        sinew_archive_words(a, &bones[i].parent, 1);
        sinew_archive_floats(a, &bones[i].rest, 10);
    }
    sinew_humanoid_bone *roles =
        sinew_archive_list(a, &def.humanoid, &def.humanoid_count, sizeof *roles);
    for (size_t i = 0; i < def.humanoid_count; i++) {
        sinew_archive_text(a, &roles[i].role);
        sinew_archive_text(a, &roles[i].bone);
    }
    if (sinew_archive_reads(a)) {
        sinew_rig *built;
        sinew_archive_check(a, sinew_rig_build(&a->world->allocator, &def, &built, a->error));
        rig = built;
    }
    return rig;
}

static void add_rig(sinew_blueprint *blueprint, const sinew_rig *rig)
{
    sinew_blueprint_add(blueprint, (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = &rig->def});
}

static void add_to_blueprint(sinew_blueprint *blueprint)
{
    const sinew_character *character = blueprint->character;
    add_rig(blueprint, character->rig);
    if (character->input_rig != character->rig) {
        add_rig(blueprint, character->input_rig);
    }
}

const sinew_definition_type sinew_rig_kind = {
    .noun = "rig",
    .put_command = SINEW_COMMAND_PUT_RIG,
    .drop_command = SINEW_COMMAND_DROP_RIG,
    .build = build,
    .archive = archive,
    .add_to_blueprint = add_to_blueprint,
};
