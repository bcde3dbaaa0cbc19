#include "output/pose_line.h"

static void put_bones(sinew_json_writer *line, const sinew_rig *rig, const sinew_output *output,
                      const sinew_affine *skeleton)
{
    sinew_json_open(line, "bones", '{');
    for (size_t i = 0; i < output->bone_count; i++) {
        sinew_json_open(line, sinew_rig_bone_name(rig, (sinew_bone)i), '{');
        if (skeleton) {
            sinew_placement world = sinew_place(&output->root, &skeleton[i]);
            sinew_json_point(line, "translation", world.translation);
            sinew_json_quat(line, "rotation", world.rotation);
            sinew_json_vec3(line, "scale", world.scale);
        } else {
            sinew_json_vec3(line, "translation", output->bones[i].translation);
            sinew_json_quat(line, "rotation", output->bones[i].rotation);
            sinew_json_vec3(line, "scale", output->bones[i].scale);
        }
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, '}');
}

static void put_notices(sinew_json_writer *line, const sinew_notice *notices, size_t count)
{
    sinew_json_open(line, "notices", '[');
    for (size_t i = 0; i < count; i++) {
        sinew_json_open(line, NULL, '{');
        sinew_json_text(line, "modifier", notices[i].modifier);
        sinew_json_text(line, "name", notices[i].name);
        sinew_json_integer(line, "tick", notices[i].tick);
        sinew_json_double(line, "value", notices[i].value);
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, ']');
}

void sinew_json_pose(sinew_json_writer *line, const sinew_rig *rig, const sinew_output *output,
                     sinew_affine *world_scratch)
{
    sinew_json_double(line, "time", output->time);
    sinew_json_integer(line, "tick", output->tick);
    if (output->skipped_ticks > 0) {
        sinew_json_integer(line, "skipped_ticks", output->skipped_ticks);
    }
    if (world_scratch) {
        sinew_rig_to_skeleton(rig, output->bones, world_scratch);
    }
    put_bones(line, rig, output, world_scratch);
    if (output->notice_count > 0) {
        put_notices(line, output->notices, output->notice_count);
    }
}

static void put_contact(sinew_json_writer *line, const sinew_contact *contact,
                        sinew_character_id own)
{
    if (contact->character == 0) {
        sinew_json_text(line, "piece", contact->hitbox);
    } else {
        if (contact->character != own) {
            sinew_json_unsigned(line, "character", contact->character);
        }
        sinew_json_text(line, "hitbox", contact->hitbox);
        sinew_json_unsigned(line, "hitbox_index", contact->hitbox_index);
        sinew_json_text(line, "bone", contact->bone);
    }
    sinew_json_point(line, "point", contact->point);
    sinew_json_vec3(line, "normal", contact->normal);
    sinew_json_double(line, "distance", contact->distance);
    if (contact->tag != 0) {
        sinew_json_unsigned(line, "tag", contact->tag);
    }
}

static void put_further_contacts(sinew_json_writer *line, const sinew_verdict *verdict,
                                 sinew_character_id own)
{
    sinew_json_open(line, "further", '[');
    for (size_t i = 1; i < verdict->contact_count; i++) {
        sinew_json_open(line, NULL, '{');
        put_contact(line, &verdict->contacts[i], own);
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, ']');
}

void sinew_json_hits(sinew_json_writer *line, const sinew_verdict *verdicts, size_t count,
                     sinew_character_id own)
{
    if (count == 0) {
        return;
    }
    sinew_json_open(line, "hits", '[');
    for (size_t i = 0; i < count; i++) {
        if (verdicts[i].status == SINEW_OK && verdicts[i].contact_count == 0) {
            sinew_json_null(line, NULL);
            continue;
        }
        sinew_json_open(line, NULL, '{');
        if (verdicts[i].contact_count > 0) {
            put_contact(line, &verdicts[i].contacts[0], own);
        }
        if (verdicts[i].contact_count > 1) {
            put_further_contacts(line, &verdicts[i], own);
        }
        if (verdicts[i].status != SINEW_OK) {
            sinew_json_text(line, "error", verdicts[i].message);
        }
        sinew_json_close(line, '}');
    }
    sinew_json_close(line, ']');
}
