#include "scratch.h"

#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

enum { LARGEST_TEXT = 1 << 20 };

static void note_warning(void *context, const char *warning)
{
    scratch *s = context;
    append(s->warnings, sizeof s->warnings, "%s\n", warning);
}

int scratch_enter(void **state)
{
    scratch *s = *state = malloc(sizeof *s);
    if (!s) {
        return -1;
    }
    *s = (scratch){.folder = "/tmp/sinew-assets-XXXXXX",
                   .options = {sizeof s->options, .warn = note_warning, .context = s}};
    return mkdtemp(s->folder) ? chdir(s->folder) : -1;
}

static int remove_entry(const char *path, const struct stat *about, int kind, struct FTW *walk)
{
    (void)about, (void)kind, (void)walk;
    return remove(path);
}

int scratch_leave(void **state)
{
    scratch *s = *state;
    sinew_clip_destroy(s->clip);
    sinew_asset_destroy(s->asset);
    int failed = chdir("/") || nftw(s->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(s);
    return failed;
}

void write_bytes(const char *path, const void *bytes, size_t size)
{
    remove(path); /* Some file systems flush a file that is rewritten. */
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

static void requote(char *text)
{
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
}

void write_text(const char *path, const char *format, ...)
{
    static char text[LARGEST_TEXT];
    va_list arguments;
    va_start(arguments, format);
    assert_in_range(vsnprintf(text, sizeof text, format, arguments), 0, sizeof text - 1);
    va_end(arguments);
    requote(text);
    write_bytes(path, text, strlen(text));
}

void append(char *text, size_t size, const char *format, ...)
{
    size_t used = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + used, size - used, format, arguments);
    va_end(arguments);
}

static size_t put_unit(unsigned char *bytes, size_t size, unsigned unit, bool big_endian)
{
    bytes[size + big_endian] = (unsigned char)unit;
    bytes[size + !big_endian] = (unsigned char)(unit >> 8);
    return size + 2;
}

void widen_file(const char *path, bool big_endian, bool with_mark)
{
    unsigned char wide[8192];
    size_t size = with_mark ? put_unit(wide, 0, 0xfeff, big_endian) : 0;
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (int lead = getc(file); lead != EOF && size + 4 <= sizeof wide; lead = getc(file)) {
        int more = (lead >= 0xc0) + (lead >= 0xe0) + (lead >= 0xf0);
        unsigned code = (unsigned)lead & (more ? 0x3fU >> more : 0x7fU);
        for (int i = 0; i < more; i++) {
            code = code << 6 | ((unsigned)getc(file) & 0x3f);
        }
        if (code > 0xffff) {
            size = put_unit(wide, size, 0xd7c0 + (code >> 10), big_endian);
            code = 0xdc00 + (code & 0x3ff);
        }
        size = put_unit(wide, size, code, big_endian);
    }
    fclose(file);
    write_bytes(path, wide, size);
}

void write_glb(const char *path, const char *json, const void *binary, size_t size)
{
    char file[65536] = {0};
    uint32_t json_size = (uint32_t)(strlen(json) + 3) / 4 * 4;
    uint32_t total = 28 + json_size + (uint32_t)size;
    assert_true(total <= sizeof file);
    memcpy(file, (uint32_t[]){0x46546c67, 2, total, json_size, 0x4e4f534a}, 20);
    snprintf(file + 20, sizeof file - 20, "%-*s", (int)json_size, json);
    requote(file + 20);
    memcpy(file + 20 + json_size, (uint32_t[]){(uint32_t)size, 0x004e4942}, 8);
    memcpy(file + 28 + json_size, binary, size);
    write_bytes(path, file, total);
}

sinew_status try_load(scratch *s, const char *path)
{
    sinew_asset_destroy(s->asset);
    s->warnings[0] = '\0';
    sinew_status status = sinew_asset_load(path, &s->options, &s->asset, &s->error);
    assert_true((status == SINEW_OK) == (s->asset != NULL));
    return status;
}

static void require(const scratch *s, sinew_status status)
{
    if (status != SINEW_OK) {
        fail_msg("%s: %s", s->error.field, s->error.message);
    }
}

void load(scratch *s, const char *path)
{
    require(s, try_load(s, path));
}

void load_text(scratch *s, const char *text)
{
    write_text("file", "%s", text);
    load(s, "file");
}

sinew_status try_clip(scratch *s, const char *path, const char *animation)
{
    sinew_clip_destroy(s->clip);
    s->warnings[0] = '\0';
    sinew_clip_options options = {sizeof options, animation, s->options.unit, note_warning, s};
    return sinew_clip_load(path, s->asset, &options, &s->clip, &s->error);
}

void load_clip(scratch *s, const char *path, const char *animation)
{
    require(s, try_clip(s, path, animation));
}

sinew_world *world_of(scratch *s)
{
    sinew_world *world;
    sinew_world_def def = {sizeof def, s->asset->tick_rate};
    require(s, sinew_world_create(&def, &world, &s->error));
    for (size_t i = 0; i < s->asset->command_count; i++) {
        require(s, sinew_world_apply(world, &s->asset->commands[i], &s->error));
    }
    return world;
}

const char *printed(scratch *s)
{
    const char *text;
    require(s, sinew_asset_to_json(s->asset, &text, &s->error));
    return text;
}

sinew_bone bone_named(const scratch *s, const char *name)
{
    sinew_bone bone = sinew_rig_find(s->asset->input_rig, name);
    if (bone == SINEW_NO_BONE) {
        fail_msg("no bone \"%s\"", name);
    }
    return bone;
}

sinew_transform rest_of(const scratch *s, const char *name)
{
    return sinew_rig_rest(s->asset->input_rig)[bone_named(s, name)];
}

sinew_transform sampled(scratch *s, int64_t tick, const char *name)
{
    sinew_bone bone = bone_named(s, name);
    sinew_channel channel = sinew_clip_frame(s->clip, tick)->transforms;
    for (size_t i = 0; i < channel.count; i++) {
        if ((channel.bones ? channel.bones[i] : (sinew_bone)i) == bone) {
            return ((const sinew_transform *)channel.values)[i];
        }
    }
    return rest_of(s, name);
}

static void append_value(char *text, size_t size, const sinew_value *value)
{
    const double *n = value->numbers;
    switch (value->kind) {
    case SINEW_VALUE_BOOL:
        append(text, size, "%s", value->boolean ? "true" : "false");
        break;
    case SINEW_VALUE_NUMBER:
        append(text, size, "%.4g", n[0]);
        break;
    case SINEW_VALUE_VECTOR:
        append(text, size, "(%.4g,%.4g,%.4g)", n[0], n[1], n[2]);
        break;
    case SINEW_VALUE_ROTATION:
        append(text, size, "(%.4g,%.4g,%.4g,%.4g)", n[0], n[1], n[2], n[3]);
        break;
    case SINEW_VALUE_TEXT:
        append(text, size, "%s", value->text);
        break;
    case SINEW_VALUE_CURVE:
        for (size_t i = 0; i < value->curve.count; i++) {
            append(text, size, "<%g,%g>", (double)value->curve.points[i].position,
                   (double)value->curve.points[i].value);
        }
        break;
    case SINEW_VALUE_NONE:
        append(text, size, "null");
        break;
    default:
        append(text, size, "%s", value->kind == SINEW_VALUE_LIST ? "[]" : "{}");
    }
}

const char *listed(const sinew_setting *settings, size_t count)
{
    static char text[8192];
    text[0] = '\0';
    for (size_t i = 0; i < count; i++) {
        append(text, sizeof text, "%s%s=", i ? " " : "", settings[i].path);
        append_value(text, sizeof text, &settings[i].value);
    }
    return text;
}

void assert_holds(const char *text, const char *part)
{
    char wanted[2048];
    snprintf(wanted, sizeof wanted, "%s", part);
    requote(wanted);
    if (!strstr(text, part) && !strstr(text, wanted)) {
        print_error("wanted: %s\n", wanted);
        fail_msg("in: %s", text);
    }
}

void assert_error(const sinew_error *error, const char *part)
{
    char text[1024];
    snprintf(text, sizeof text, "%s: %s", error->field, error->message);
    assert_holds(text, part);
}

void assert_refused(scratch *s, const char *text, const char *part)
{
    write_text("file", "%s", text);
    if (try_load(s, "file") == SINEW_OK) {
        fail_msg("loaded: %s", text);
    }
    assert_error(&s->error, part);
}

void assert_vector(sinew_vec3 vector, double x, double y, double z)
{
    double got[] = {(double)vector.x, (double)vector.y, (double)vector.z};
    if (!(fabs(got[0] - x) + fabs(got[1] - y) + fabs(got[2] - z) < 1e-4)) {
        fail_msg("(%g, %g, %g) is not (%g, %g, %g)", got[0], got[1], got[2], x, y, z);
    }
}

void assert_turn(sinew_quat rotation, char axis, double degrees)
{
    double half = degrees * acos(-1) / 360, sine = sin(half);
    double wanted[] = {axis == 'x' ? sine : 0, axis == 'y' ? sine : 0, axis == 'z' ? sine : 0};
    float sign = (double)rotation.w * cos(half) < 0 ? -1 : 1;
    assert_vector((sinew_vec3){sign * rotation.x, sign * rotation.y, sign * rotation.z}, wanted[0],
                  wanted[1], wanted[2]);
}
