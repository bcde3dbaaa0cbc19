#include "character_file/rig_json.h"

#include "base/json_build.h"
#include "character_file/known_keys.h"
#include "support/text.h"

static sinew_bone find_parent(sinew_field field, json_t *indices)
{
    const char *name = sinew_as_view(field);
    const json_t *index = name ? json_object_get(indices, name) : NULL;
    if (name && !index) {
        sinew_guess guess = {.wanted = name};
        for (void *at = json_object_iter(indices); at; at = json_object_iter_next(indices, at)) {
            sinew_guess_offer(&guess, json_object_iter_key(at));
        }
        sinew_error error;
        sinew_fail_unknown(&error, SINEW_NOT_FOUND, NULL, "bone", &guess);
        sinew_field_adopt(field, &error);
    }
    return index ? (sinew_bone)json_integer_value(index) : SINEW_NO_BONE;
}

static void read_bones(sinew_field list, sinew_rig_def *def)
{
    def->bone_count = sinew_as_count(list);
    if (def->bone_count > SINEW_MAX_BONES) {
        sinew_field_fail(list, SINEW_LIMIT, "holds %zu, over the limit of %d", def->bone_count,
                         SINEW_MAX_BONES);
    }
    sinew_bone_def *bones = sinew_reader_allocate(list.reader, def->bone_count, sizeof *bones);
    json_t *indices = json_object();
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_check_row_keys(item, sinew_bone_rows);
        const char *name = bones[item.index].name = sinew_as_view(sinew_required(&item, "name"));
        sinew_put(list.reader, indices, name, json_integer((json_int_t)item.index));
    }
    for (sinew_field item = sinew_first_item(&list); item.json; item = sinew_next(item)) {
        sinew_bone_def *bone = &bones[item.index];
        sinew_field named = item;
        named.key = bone->name;
        bone->parent = find_parent(sinew_member(&named, "parent"), indices);
        bone->rest = sinew_as_transform(&named);
    }
    json_decref(indices);
    def->bones = bones;
}

static void read_humanoid(sinew_field object, sinew_rig_def *def)
{
    sinew_humanoid_bone *humanoid =
        sinew_reader_allocate(object.reader, json_object_size(object.json), sizeof *humanoid);
    for (sinew_field role = sinew_first_member(&object); role.json; role = sinew_next(role)) {
        if (sinew_given(role)) {
            humanoid[def->humanoid_count++] = (sinew_humanoid_bone){role.key, sinew_as_view(role)};
        }
    }
    def->humanoid = humanoid;
}

sinew_rig *sinew_as_rig(sinew_field object, const char *name)
{
    sinew_check_file_keys(object, sinew_written_rig_keys);
    sinew_rig_def def = {.size = sizeof def, .name = name};
    read_bones(sinew_required(&object, "bones"), &def);
    read_humanoid(sinew_member(&object, "humanoid"), &def);
    sinew_rig *rig = NULL;
    sinew_error error;
    if (sinew_reader_ok(object.reader) && sinew_rig_create(&def, &rig, &error) != SINEW_OK) {
        sinew_field_adopt(object, &error);
    }
    return rig;
}

json_t *sinew_put_rig(sinew_reader *reader, json_t *document, const char *key, const sinew_rig *rig)
{
    static const sinew_transform identity = SINEW_IDENTITY;
    const sinew_rig_def *def = sinew_rig_definition(rig);
    json_t *object = sinew_put(reader, document, key, json_object());
    json_t *bones = sinew_put(reader, object, "bones", json_array());
    for (size_t i = 0; i < def->bone_count; i++) {
        const sinew_bone_def *bone = &def->bones[i];
        json_t *item = sinew_append(reader, bones, json_object());
        sinew_put_text(reader, item, "name", bone->name);
        if (bone->parent != SINEW_NO_BONE) {
            sinew_put_text(reader, item, "parent", def->bones[bone->parent].name);
        }
        sinew_put_vector(reader, item, "translation", bone->rest.translation, identity.translation);
        sinew_put_rotation(reader, item, "rotation", bone->rest.rotation);
        sinew_put_vector(reader, item, "scale", bone->rest.scale, identity.scale);
    }
    if (def->humanoid_count > 0) {
        json_t *humanoid = sinew_put(reader, object, "humanoid", json_object());
        for (size_t i = 0; i < def->humanoid_count; i++) {
            sinew_put_text(reader, humanoid, def->humanoid[i].role, def->humanoid[i].bone);
        }
    }
    return object;
}
