#include "scratch.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define RIG "'rig': {'bones': [{'name': 'Head', 'parent': 'Hips'}, {'name': 'Hips'}]}"
#define STACK(entry) "{" RIG ", 'stack': [" entry "]}"

static const char whole[] =
    "{'$schema': 'x', 'tick_rate': 30, " RIG ", 'source_rig': {'bones': [{'name': 'Hips'}]},"
    " 'variables': {'gaze': [1, 2, 3], 'on': true, 'speed': 0.1, 'unset': null},"
    " 'stack': [{'retarget': {}}, {'name': 'eyes', 'look_at': {'bone': 'Head'},"
    "            'bindings': {'target': 'gaze'}}],"
    " 'states': {'calm': {'enter': [{'reset': {}}]}}, 'wind': {'velocity': [1, 0, 0], 'seed': 7},"
    " 'property_sets': {'quick': {'look_at': {'duration': 0.5}}},"
    " 'hitboxes': [{'bone': 'Head', 'to': [0, 0.5, 0], 'radius': 0.25}],"
    " 'bounds': {'max_root_speed': 7, 'may_teleport': true, 'max_depth': 0},"
    " 'profiles': {'bare': {'stack': [{'retarget': {}}]}}}";

static void gives_commands_in_an_order_that_a_world_takes(void **state)
{
    scratch *s = *state;
    s->options.name = "hero";
    load_text(s, whole);
    const sinew_command *commands = s->asset->commands;
    assert_int_equal(s->asset->command_count, 6);
    assert_string_equal(commands[0].put_rig->name, "hero");
    assert_string_equal(commands[1].put_rig->name, s->asset->profile->source_rig);
    assert_string_equal(commands[2].put_property_set->type, "look_at");
    assert_string_equal(commands[4].put_profile->name, "bare");
    assert_int_equal(commands[5].wind->seed, 7);
    assert_int_equal(s->asset->tick_rate, 30);
    assert_int_equal(sinew_rig_bone_count(s->asset->input_rig), 1);
    assert_int_equal(sinew_rig_parent(s->asset->rig, 0), 1);

    sinew_world *world = world_of(s);
    sinew_character_id id;
    assert_int_equal(sinew_world_spawn(world, s->asset->name, &id, NULL), SINEW_OK);
    sinew_world_destroy(world);
}

static void reads_every_part_of_a_profile(void **state)
{
    scratch *s = *state;
    load_text(s, whole);
    const sinew_profile_def *profile = s->asset->profile;
    assert_string_equal(profile->name, "default");
    assert_int_equal(profile->variable_count, 4);
    assert_true(profile->variables[0].value.numbers[2] == 3 && profile->variables[1].value.boolean);
    assert_true(profile->variables[2].value.number == 0.1);
    assert_int_equal(profile->variables[3].value.kind, SINEW_VALUE_NONE);
    assert_null(profile->stack[0].name);
    assert_string_equal(profile->stack[1].bindings[0].path, "target");
    assert_string_equal(profile->stack[1].bindings[0].variable, "gaze");
    assert_int_equal(profile->states[0].enter[0].kind, SINEW_EVENT_RESET);
    assert_int_equal(profile->states[0].leave_count, 0);
    assert_vector(profile->hitboxes[0].to, 0, 0.5, 0);
    assert_true(profile->bounds->max_root_speed == 7 && profile->bounds->may_teleport);
    assert_true(profile->bounds->max_depth > 0 && profile->bounds->max_depth < 1e-30f);
    assert_true(profile->bounds->max_hips_offset == 1.5f);
    assert_string_equal(s->warnings, "");

    load_text(s, "{" RIG ", 'presets': ['dialogue'], 'source_rig': {'bones': [{'name': 'Hips'}]}}");
    assert_string_equal(s->asset->profile->presets[0], "dialogue");
    assert_holds(s->warnings, "file: it has a source_rig but no retarget");
}

static void flattens_the_settings_of_any_type(void **state)
{
    scratch *s = *state;
    load_text(s, STACK("{'influence': 0.5, 'weight_overrides': [{'variable': 'v'}], 'plugin': {"
                       "'a': [1, 2, 3], 'b': [0, 0, 0, 1], 'c': [[0, 1], [1, 0.5]], 'd': [],"
                       "'e': {}, 'f': null, 'g': [{'h': ['x', 'y']}], 'i': [4, 5],"
                       "'j': [[1, 2, 3]]}}"));
    const sinew_modifier_def *def = s->asset->profile->stack;
    assert_string_equal(def->type, "plugin");
    assert_string_equal(listed(def->settings, def->setting_count),
                        "influence=0.5 weight_overrides.0.variable=v a=(1,2,3) b=(0,0,0,1) "
                        "c=<0,1><1,0.5> d=[] e={} f=null g.0.h.0=x g.0.h.1=y i.0=4 i.1=5 "
                        "j.0=(1,2,3)");
}

static void names_the_place_and_cause_of_a_fault(void **state)
{
    static const char *const faults[][2] = {
        {"", "file: the file is empty"},
        {"[1]", "not a character file"},
        {"{}", "file: rig: is required"},
        {"{\n\n'rig' 1}", "file:3: bad JSON"},
        {"{" RIG ",\n" RIG "}", "file:2: bad JSON at column 5: duplicate"},
        {"{'rig': '\xe9'}", "save the file as UTF-8"},
        {"{" RIG ", 'stak': []}", "no key 'stak'; the nearest is 'stack'"},
        {"{" RIG ", 'tick_rate': 59.5}", "tick_rate: must be a whole number from 1 to 240"},
        {"{" RIG ", 'variables': {'v': 'text'}}", "variables.v: must be true, false"},
        {"{" RIG ", 'profiles': {'default': {}}}", "profiles.default: the main profile"},
        {"{" RIG ", 'states': {'a': {'enter': [{'shot': {}}]}}}", "belongs in a frames file"},
        {"{" RIG ", 'hitboxes': [null]}", "hitboxes.0: must be an object, not null"},
        {"{'rig': {'bones': [{'name': 'A', 'parent': 'a'}]}}",
         "rig.bones.A.parent: no bone 'a'; the nearest is 'A'"},
        {"{'rig': {'bones': [{'name': 'A', 'parent': 'A'}]}}",
         "rig.bones.A.parent: 'A' is its own"},
        {"{'rig': {'bones': [{'name': 'A', 'scale': [1, 1]}]}}",
         "scale: must hold 3 numbers, not 2"},
        {"{'rig': {'file': 'gone.vrm'}}", "gone.vrm: No such file"},
        {"{'rig': {'file': 'file'}}", "this is a character file, but only glTF"},
        {"{'rig': {'bones': [{'name': 'A'}]}, 'property_sets': {'soft': {'wiggle_rotation': {},"
         " 'wiggle_position': {}}}}",
         "put all the settings under either one"},
        {STACK("{'name': 'm'}"), "stack.m: needs a key that is its type"},
        {STACK("{'look_at': {}, 'influense': 1}"), "the nearest is 'influence'"},
        {STACK("{'bindigs': {}, 'look_at': {}}"), "the nearest is 'bindings'"},
        {STACK("{'type': 'look_at'}"), "the type is a key that holds its settings"},
        {STACK("{'look_at': {}, 'step': {}}"), "stack.0: has two types, 'look_at' and 'step'"},
        {STACK("{'step': {'a': [0, 1e39, 0]}}"), "stack.0.step.a.1: 1e+39 is too large"},
    };
    for (size_t i = 0; i < COUNT(faults); i++) {
        assert_refused(*state, faults[i][0], faults[i][1]);
    }
}

static void takes_text_as_editors_save_it(void **state)
{
    scratch *s = *state;
    static const char text[] = "// A rig, 'quoted\r\n\r\n{'rig': /* , */ {'bones': [\r\n"
                               "{'name': '頭 🦴 // ,]', 'scale': [1, 2, 3,],},],},}";
    for (int form = 0; form < 6; form++) {
        write_text("MY FILE.JSON", "%s%s", form == 5 ? "\xef\xbb\xbf" : "", text);
        if (form < 4) {
            widen_file("MY FILE.JSON", form & 1, form & 2);
        }
        load(s, "MY FILE.JSON");
        assert_vector(rest_of(s, "頭 🦴 // ,]").scale, 1, 2, 3);
    }
}

static void takes_a_rig_from_a_file_beside_it(void **state)
{
    scratch *s = *state;
    assert_int_equal(mkdir("art", 0700), 0);
    write_text("art/a.bvh", "HIERARCHY\nROOT a { OFFSET 0 50 0\nJOINT b { OFFSET 0 10 0 } }");
    write_text("art/a.json", "{'rig': {'file': 'a.bvh', 'unit': 0.01, 'humanoid': {'Head': 'b'}}}");
    load(s, "art/a.json");
    assert_vector(rest_of(s, "Head").translation, 0, 0.1, 0);
    assert_null(strstr(printed(s), "a.bvh"));
}

static void prints_one_bone_a_line_without_defaults(void **state)
{
    scratch *s = *state;
    load_text(s, "{'asset': {}, 'skins': [{'joints': [1]}], 'nodes': [{'name': 'a\\'', 'children': "
                 "[1], 'scale': [1, 1, 1]}, {'translation': [0.10000000149011612, -0.0, 100]}]}");
    assert_holds(printed(s),
                 "{\n"
                 "  'rig': {\n"
                 "    'bones': [\n"
                 "      {'name': 'a\\''},\n"
                 "      {'name': 'node_1', 'parent': 'a\\'', 'translation': [0.1, 0, 100]}\n"
                 "    ]\n"
                 "  }\n"
                 "}\n");
}

static void what_it_prints_loads_to_the_same_bits(void **state)
{
    enum { BONES = 300 };
    scratch *s = *state;
    static char text[1 << 16] = "{'nodes': [";
    sinew_vec3 given[BONES];
    uint32_t seed = 1;
    for (int i = 0; i < BONES; i++) {
        float parts[3];
        for (int k = 0; k < 3; k++) {
            seed = seed * 1664525 + 1013904223;
            parts[k] = ldexpf((float)(int32_t)seed, -20 - i % 100);
        }
        given[i] = (sinew_vec3){parts[0], parts[1], parts[2]};
        append(text, sizeof text,
               "{'translation': [%.17g, %.17g, %.17g], 'rotation': [1, 2, 3, %d]},",
               (double)parts[0], (double)parts[1], (double)parts[2], i);
    }
    append(text, sizeof text, "]}");
    load_text(s, text);
    sinew_transform first[BONES];
    memcpy(first, sinew_rig_rest(s->asset->rig), sizeof first);
    load_text(s, printed(s));
    assert_memory_equal(first, sinew_rig_rest(s->asset->rig), sizeof first);
    for (int i = 0; i < BONES; i++) {
        assert_memory_equal(&first[i].translation, &given[i], sizeof *given);
    }

    load_text(s, "{" RIG ", 'variables': {'v': [0.30000000000000004, -0.0, 1e-300]}}");
    load_text(s, printed(s));
    assert_memory_equal(s->asset->profile->variables->value.numbers,
                        ((double[]){0.30000000000000004, -0.0, 1e-300}), 3 * sizeof(double));
}

static void refuses_a_file_over_the_limit_without_reading_it(void **state)
{
    scratch *s = *state;
    write_text("huge", "{");
    assert_int_equal(truncate("huge", (512 << 20) + 1), 0);
    assert_int_equal(try_load(s, "huge"), SINEW_LIMIT);
    assert_error(&s->error, "huge: the file is over the limit of 512 MiB");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(gives_commands_in_an_order_that_a_world_takes),
        SCRATCH_TEST(reads_every_part_of_a_profile),
        SCRATCH_TEST(flattens_the_settings_of_any_type),
        SCRATCH_TEST(names_the_place_and_cause_of_a_fault),
        SCRATCH_TEST(takes_text_as_editors_save_it),
        SCRATCH_TEST(takes_a_rig_from_a_file_beside_it),
        SCRATCH_TEST(prints_one_bone_a_line_without_defaults),
        SCRATCH_TEST(what_it_prints_loads_to_the_same_bits),
        SCRATCH_TEST(refuses_a_file_over_the_limit_without_reading_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
