/* VRMC_node_constraint, as one node_constraint modifier. */

#include "base/json_build.h"
#include "formats/vrm.h"

#include <sinew/math.h>

typedef enum constraint_kind { ROTATION, ROLL, AIM, KINDS } constraint_kind;

typedef struct constraint {
    bool given;
    constraint_kind kind;
    sinew_bone source;
    int axis;
    float weight;
} constraint;

typedef enum progress { UNSEEN, WAITING, WRITTEN } progress;

/* Each array has an entry for each bone. */
typedef struct constraint_writer {
    const sinew_gltf *gltf;
    constraint *constraints;
    progress *bones;
    json_t *list;
} constraint_writer;

static sinew_field find_constraint(const sinew_field *node, constraint_kind *kind)
{
    static const char *const places[KINDS] = {
        "extensions.VRMC_node_constraint.constraint.rotation",
        "extensions.VRMC_node_constraint.constraint.roll",
        "extensions.VRMC_node_constraint.constraint.aim",
    };
    *kind = ROTATION;
    while (*kind < AIM && !sinew_given(sinew_member(node, places[*kind]))) {
        (*kind)++;
    }
    return sinew_member(node, places[*kind]);
}

void sinew_vrm_include_constraints(sinew_gltf *gltf)
{
    sinew_field nodes = sinew_member(&gltf->top, "nodes");
    for (sinew_field node = sinew_first_item(&nodes); node.json; node = sinew_next(node)) {
        constraint_kind kind;
        sinew_field found = find_constraint(&node, &kind);
        if (sinew_given(found)) {
            gltf->nodes[node.index].in_rig = true;
            sinew_gltf_include(gltf, sinew_member(&found, "source"));
        }
    }
}

static constraint read_constraint(const sinew_gltf *gltf, const sinew_field *node)
{
    constraint read = {0};
    sinew_field found = find_constraint(node, &read.kind);
    read.source = sinew_gltf_bone_at(gltf, sinew_member(&found, "source"));
    read.given = read.source != SINEW_NO_BONE;
    read.weight = sinew_vrm_clamped(sinew_member(&found, "weight"), 1, 0, 1);
    if (read.given && read.kind == ROLL) {
        read.axis = sinew_as_choice(sinew_required(&found, "rollAxis"), "X Y Z");
    } else if (read.given && read.kind == AIM) {
        read.axis = sinew_as_choice(sinew_required(&found, "aimAxis"),
                                    "PositiveX NegativeX PositiveY NegativeY PositiveZ NegativeZ");
    }
    return read;
}

static void write_constraint(constraint_writer *writer, sinew_bone bone)
{
    sinew_reader *reader = writer->gltf->reader;
    const sinew_rig *rig = writer->gltf->model->rig;
    const constraint *own = &writer->constraints[bone];
    if (!writer->list) {
        json_t *settings = sinew_vrm_add_modifier(writer->gltf, "constraints", "node_constraint");
        writer->list = sinew_put(reader, settings, "constraints", json_array());
    }
    json_t *item = sinew_append(reader, writer->list, json_object());
    sinew_put_text(reader, item, "bone", sinew_rig_bone_name(rig, bone));
    sinew_put_text(reader, item, "source", sinew_rig_bone_name(rig, own->source));
    sinew_put_choice(reader, item, "kind", "rotation roll aim", (int)own->kind);
    if (own->kind == ROLL) {
        sinew_put_choice(reader, item, "roll_axis", SINEW_AXIS_NAMES, own->axis);
    } else if (own->kind == AIM) {
        sinew_put_choice(reader, item, "aim_axis", SINEW_DIRECTION_NAMES, own->axis);
    }
    sinew_put_float(reader, item, "weight", own->weight, 1);
}

/* A constraint comes after its source's. An aim also comes after all that moves either bone. */
static void write_in_order(constraint_writer *writer, sinew_bone bone)
{
    const sinew_rig *rig = writer->gltf->model->rig;
    const constraint *own = &writer->constraints[bone];
    if (!own->given || writer->bones[bone] != UNSEEN) {
        return;
    }
    writer->bones[bone] = WAITING;
    write_in_order(writer, own->source);
    const sinew_bone ends[] = {bone, own->source};
    for (size_t i = 0; own->kind == AIM && i < SINEW_COUNT(ends); i++) {
        for (sinew_bone above = ends[i]; above != SINEW_NO_BONE;
             above = sinew_rig_parent(rig, above)) {
            write_in_order(writer, above);
        }
    }
    if (writer->bones[own->source] == WAITING) {
        sinew_reader_warn(writer->gltf->reader,
                          "the constraint on \"%s\" depends on itself, so it is left out",
                          sinew_rig_bone_name(rig, bone));
    } else {
        write_constraint(writer, bone);
    }
    writer->bones[bone] = WRITTEN;
}

void sinew_vrm_read_constraints(const sinew_gltf *gltf)
{
    size_t count = gltf->model->bone_count;
    constraint_writer writer = {gltf};
    writer.constraints = sinew_reader_allocate(gltf->reader, count, sizeof *writer.constraints);
    writer.bones = sinew_reader_allocate(gltf->reader, count, sizeof *writer.bones);
    sinew_field nodes = sinew_member(&gltf->top, "nodes");
    for (sinew_field node = sinew_first_item(&nodes); node.json; node = sinew_next(node)) {
        if (gltf->nodes[node.index].bone != SINEW_NO_BONE) {
            writer.constraints[gltf->nodes[node.index].bone] = read_constraint(gltf, &node);
        }
    }
    for (size_t rank = 0; rank < count && sinew_reader_ok(gltf->reader); rank++) {
        write_in_order(&writer, sinew_rig_order(gltf->model->rig)[rank]);
    }
}
