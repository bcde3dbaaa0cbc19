#include "formats/fbx/fbx_keys.h"

#include <math.h>
#include <string.h>

enum { TIMES, VALUES, FLAGS, NUMBERS, RUNS, OLD_COUNT, OLD_KEYS, BEFORE, AFTER, PARTS };

static const char *const part_names[PARTS] = {
    "KeyTime",  "KeyValueFloat", "KeyAttrFlags",      "KeyAttrDataFloat",  "KeyAttrRefCount",
    "KeyCount", "Key",           "Pre-Extrapolation", "Post-Extrapolation"};

static void fail(const sinew_fbx_record *record, const char *cause, size_t key)
{
    sinew_fbx_fail(record->file, record->start, SINEW_INVALID, "key %zu of a curve %s", key, cause);
}

static void allocate_keys(const sinew_fbx_record *record, sinew_animation *animation,
                          sinew_fbx_curve *curve, size_t count)
{
    if (sinew_fbx_expand(record->file, record->start, (uint64_t)count * sizeof *curve->keys)) {
        curve->keys =
            sinew_animation_allocate(record->file->reader, animation, count, sizeof *curve->keys);
        curve->key_count = curve->keys ? count : 0;
    }
}

static void take_point(sinew_fbx_curve *curve, size_t index, sinew_fbx_values *times,
                       sinew_fbx_values *values)
{
    sinew_fbx_key *key = &curve->keys[index];
    key->time = sinew_fbx_take_number(times);
    key->value = (float)sinew_fbx_take_number(values);
    if (index > 0 && key->time < key[-1].time) {
        fail(&times->record, "is earlier than the one before it", index);
    }
}

/* ---- FBX 7: arrays of times and values, and of styles that each last for a run of keys ---- */

/* Some of these "floats" are packed integers, so from version 7200 on text gives their bits. */
static uint32_t take_float_bits(sinew_fbx_values *values)
{
    const sinew_fbx_file *file = values->record.file;
    sinew_fbx_value value = sinew_fbx_take(values);
    if (value.kind != SINEW_FBX_NUMBER) {
        sinew_fbx_fail(values->record.file, values->record.start, SINEW_INVALID,
                       "%s needs four numbers for each of %s", part_names[NUMBERS],
                       part_names[FLAGS]);
    }
    uint32_t bits = (uint32_t)value.bits;
    if (file->is_text ? file->version < 7200 : values->element_type == 'D') {
        memcpy(&bits, &(float){(float)value.number}, sizeof bits);
    }
    return bits;
}

static sinew_fbx_key_style take_style(sinew_fbx_values *flags, sinew_fbx_values *numbers,
                                      size_t key)
{
    enum { WHOLE_WEIGHT = 10000 };
    sinew_fbx_key_style style = {(uint32_t)sinew_fbx_take(flags).bits};
    uint32_t bits[4]; /* The last holds velocities, which only an editor uses. */
    for (size_t i = 0; i < SINEW_COUNT(bits); i++) {
        bits[i] = take_float_bits(numbers);
    }
    memcpy(style.numbers, bits, sizeof style.numbers);
    style.weight_out = (float)(bits[2] & 0xffff) / WHOLE_WEIGHT;
    style.next_weight_in = (float)(bits[2] >> 16) / WHOLE_WEIGHT;
    if (style.flags & SINEW_FBX_CUBIC &&
        !(isfinite(style.numbers[0]) && isfinite(style.numbers[1]) &&
          (isfinite(style.numbers[2]) || !(style.flags & SINEW_FBX_TCB)))) {
        fail(&numbers->record, "has a tangent that is not finite", key);
    }
    return style;
}

static void read_keys(const sinew_fbx_record *record, const sinew_fbx_record *parts,
                      sinew_animation *animation, sinew_fbx_curve *curve)
{
    const sinew_reader *reader = record->file->reader;
    sinew_fbx_values arrays[RUNS + 1];
    for (size_t i = 0; i < SINEW_COUNT(arrays); i++) {
        arrays[i] = sinew_fbx_values_of(&parts[i]);
    }
    size_t count = arrays[TIMES].array_length;
    if (count != arrays[VALUES].array_length) {
        sinew_fbx_fail(record->file, record->start, SINEW_INVALID,
                       "a curve has %zu times, but %zu values", count, arrays[VALUES].array_length);
    }
    allocate_keys(record, animation, curve, count);
    for (size_t i = 0; i < count && sinew_reader_ok(reader); i++) {
        take_point(curve, i, &arrays[TIMES], &arrays[VALUES]);
    }
    if (sinew_fbx_take(&arrays[TIMES]).kind || sinew_fbx_take(&arrays[VALUES]).kind) {
        sinew_fbx_fail(record->file, record->start, SINEW_INVALID,
                       "a curve has more times or values than the %zu that it declares", count);
    }

    /* Some exporters write no styles, or too few runs. The last style then lasts. */
    sinew_fbx_key_style style = {0};
    double run = 0;
    for (size_t i = 0, styles = 0; i < count && sinew_reader_ok(reader); i++, run--) {
        for (; run < 1 && styles < arrays[FLAGS].array_length; styles++) {
            style = take_style(&arrays[FLAGS], &arrays[NUMBERS], i);
            run = sinew_fbx_take(&arrays[RUNS]).number;
        }
        sinew_fbx_shape_key(curve, i, &style);
    }
}

/* ---- FBX 6: one list, in which letters after each time and value say what follows ---- */

static char take_letter(sinew_fbx_values *list)
{
    double code = sinew_fbx_take_number(list);
    return (char)(code >= 'A' && code <= 'z' ? (int)code : '?');
}

static void take_old_weights(sinew_fbx_values *list, sinew_fbx_key_style *style, size_t key)
{
    char sides = take_letter(list);
    if (sides == 'a' || sides == 'r') {
        style->flags |= SINEW_FBX_WEIGHTED_OUT;
        style->weight_out = (float)sinew_fbx_take_number(list);
    }
    if (sides == 'a' || sides == 'l') {
        style->flags |= SINEW_FBX_WEIGHTED_NEXT_IN;
        style->next_weight_in = (float)sinew_fbx_take_number(list);
    }
    if (!strchr("arlnc", sides)) {
        fail(&list->record, "has an unknown kind of weight", key);
    }
}

static sinew_fbx_key_style take_old_cubic(sinew_fbx_values *list, double version, size_t key)
{
    enum { AUTOMATIC = SINEW_FBX_TIME_INDEPENDENT | SINEW_FBX_NO_OVERSHOOT };
    static const struct {
        char letter;
        uint32_t flags;
        int numbers;
        int weights[3]; /* How many sets follow, up to version 4003, in 4004, and since. */
    } kinds[] = {
        {'s', SINEW_FBX_GIVEN_SLOPES, 2, {0, 1, 1}},
        {'b', SINEW_FBX_GIVEN_SLOPES, 2, {0, 1, 1}},
        {'t', SINEW_FBX_TCB, 3, {0, 0, 0}},
        {'a', AUTOMATIC, 0, {0, 0, 1}},
        {'d', AUTOMATIC, 1, {1, 1, 1}},
        {'p', AUTOMATIC, 2, {1, 1, 2}},
        {'q', AUTOMATIC, 2, {1, 1, 2}},
    };
    char letter = take_letter(list);
    for (size_t i = 0; i < SINEW_COUNT(kinds); i++) {
        if (kinds[i].letter != letter) {
            continue;
        }
        sinew_fbx_key_style style = {SINEW_FBX_CUBIC | kinds[i].flags};
        for (int k = 0; k < kinds[i].numbers; k++) {
            style.numbers[k] = (float)sinew_fbx_take_number(list);
        }
        for (int k = 0; k < kinds[i].weights[(version > 4003) + (version > 4004)]; k++) {
            take_old_weights(list, &style, key);
        }
        return style;
    }
    fail(&list->record, "has an unknown kind of tangent", key);
    return (sinew_fbx_key_style){0};
}

static sinew_fbx_key_style take_old_style(sinew_fbx_values *list, double version, size_t key)
{
    char letter = take_letter(list);
    if (letter == 'U') {
        return take_old_cubic(list, version, key);
    }
    if (letter == 'C') {
        bool takes_next = version > 4003 && take_letter(list) == 'n';
        return (sinew_fbx_key_style){SINEW_FBX_CONSTANT | (takes_next ? SINEW_FBX_TAKES_NEXT : 0)};
    }
    if (letter != 'L') {
        fail(&list->record, "has an unknown interpolation", key);
    }
    return (sinew_fbx_key_style){0};
}

static void read_old_keys(const sinew_fbx_record *record, const sinew_fbx_record *parts,
                          sinew_animation *animation, sinew_fbx_curve *curve)
{
    enum { SHORTEST_KEY = 5 };
    double version = sinew_fbx_child_number(record, "KeyVer", 4005);
    double count = sinew_fbx_first_value(&parts[OLD_COUNT]).number;
    sinew_fbx_values list = sinew_fbx_values_of(&parts[OLD_KEYS]);
    bool fits = count >= 0 && count * SHORTEST_KEY <= (double)sinew_fbx_size(list.left);
    allocate_keys(record, animation, curve, fits ? (size_t)count : 0);
    if (curve->key_count > 0) {
        take_point(curve, 0, &list, &list);
    }
    for (size_t i = 0; i < curve->key_count && sinew_reader_ok(record->file->reader); i++) {
        sinew_fbx_key_style style = take_old_style(&list, version, i);
        if (i + 1 < curve->key_count) {
            take_point(curve, i + 1, &list, &list);
        }
        sinew_fbx_shape_key(curve, i, &style);
    }
    if (sinew_fbx_take(&list).kind || !fits) {
        sinew_fbx_fail(record->file, record->start, SINEW_INVALID,
                       "a curve does not have the %g keys that it declares", count);
    }
}

/* ---- Either ---- */

static sinew_fbx_extension read_extension(const sinew_fbx_record *record)
{
    sinew_fbx_record type = sinew_fbx_child(record, "Type");
    return (sinew_fbx_extension){(char)sinew_fbx_first_value(&type).bits,
                                 sinew_fbx_child_number(record, "Repetition", -1)};
}

const sinew_fbx_curve *sinew_fbx_read_curve(sinew_fbx_scene *scene, sinew_fbx_index object,
                                            sinew_animation *animation)
{
    sinew_reader *reader = scene->file.reader;
    const sinew_fbx_curve **kept = &scene->objects[object].curve;
    sinew_fbx_curve *curve =
        object && !*kept ? sinew_animation_allocate(reader, animation, 1, sizeof *curve) : NULL;
    if (curve) {
        sinew_fbx_record record = sinew_fbx_record_of(scene, object), parts[PARTS];
        sinew_fbx_children(&record, part_names, PARTS, parts);
        curve->second = scene->second;
        curve->before = read_extension(&parts[BEFORE]);
        curve->after = read_extension(&parts[AFTER]);
        (parts[OLD_KEYS].start ? read_old_keys : read_keys)(&record, parts, animation, curve);
        sinew_arena_clear(&scene->file.inflated);
        *kept = curve;
    }
    return object && sinew_reader_ok(reader) && *kept && (*kept)->key_count > 0 ? *kept : NULL;
}
