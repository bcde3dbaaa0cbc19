#include "level/piece.h"

#include "base/check.h"
#include "base/hash.h"
#include "support/sized.h"
#include "support/text.h"

static sinew_status check_shape(const sinew_piece_def *def, sinew_error *error)
{
    bool is_mesh = def->mesh || def->built_mesh;
    const float sides[] = {def->box.x, def->box.y, def->box.z};
    sinew_status status = SINEW_OK;
    for (size_t i = 0; status == SINEW_OK && i < SINEW_COUNT(sides); i++) {
        status = sinew_check_range((double)sides[i], 0, (double)SINEW_MAX_LENGTH, "box", error);
    }
    if (status == SINEW_OK && is_mesh == (sides[0] + sides[1] + sides[2] > 0)) {
        return sinew_fail(error, SINEW_INVALID, NULL,
                          is_mesh ? "is either a box or a mesh, not both"
                                  : "needs a mesh, or a box with a size");
    }
    return status;
}

sinew_status sinew_piece_read(sinew_piece_def *def, const sinew_piece_def *given,
                              sinew_error *error)
{
    sinew_status status = SINEW_READ_SIZED(def, given, 0, error);
    if (status == SINEW_OK) {
        status = sinew_check_name(def->name, SINEW_MAX_NAME, "name", error);
    }
    if (status != SINEW_OK) {
        return sinew_fail_within(error, status, "level");
    }
    sinew_quat *q = &def->rotation;
    q->w = q->x == 0 && q->y == 0 && q->z == 0 && q->w == 0 ? 1 : q->w;
    def->layers += def->layers == 0;
    status = sinew_check_point(def->translation, "translation", error);
    if (status == SINEW_OK) {
        status = sinew_check_rotation(*q, "rotation", error);
    }
    if (status == SINEW_OK) {
        *q = sinew_normalised(*q);
        status = check_shape(def, error);
    }
    return sinew_fail_within(error, status, "level.%s", def->name);
}

static uint64_t hash_of(const sinew_piece_def *def)
{
    uint64_t hash = SINEW_HASH_START;
    sinew_hash_double(&hash, def->translation.x);
    sinew_hash_double(&hash, def->translation.y);
    sinew_hash_double(&hash, def->translation.z);
    sinew_hash_floats(&hash, &def->rotation, 4);
    sinew_hash_integer(&hash, def->layers);
    sinew_hash_floats(&hash, &def->box, 3);
    sinew_hash_integer(&hash, def->built_mesh ? def->built_mesh->header.hash : 0);
    return hash;
}

static void release(void *object)
{
    sinew_drop(((sinew_piece *)object)->def.built_mesh);
}

const sinew_piece *sinew_piece_create(const sinew_allocator *allocator, const sinew_piece_def *def)
{
    sinew_piece *piece = sinew_refcounted_create(allocator, sizeof *piece, def->name);
    if (!piece) {
        return NULL;
    }
    const sinew_mesh *mesh = sinew_retain(def->built_mesh);
    piece->header.release = release;
    piece->header.hash = hash_of(def);
    piece->def = *def;
    piece->def.size = sizeof *def;
    piece->def.name = piece->header.name;
    piece->def.mesh = mesh ? &mesh->def : NULL;
    piece->axes = axes_from(def->translation, def->rotation);
    piece->half = point_scale(point_of(def->box), 0.5);
    if (mesh && mesh->tree.item_count > 0) {
        sinew_point low = point_of(sinew_vec4_vector(mesh->tree.bounds.low));
        sinew_point high = point_of(sinew_vec4_vector(mesh->tree.bounds.high));
        piece->centre = point_scale(point_add(low, high), 0.5);
        piece->half = point_sub(high, piece->centre);
    }
    return piece;
}
