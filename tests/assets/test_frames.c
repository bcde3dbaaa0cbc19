#include "scratch.h"

#include <unistd.h>

static sinew_frames *open_frames(scratch *s, const char *path, bool keep_lines)
{
    load_text(s, "{'rig': {'bones': [{'name': 'pelvis'}, {'name': '頭'}], "
                 "'humanoid': {'Head': '頭'}}}");
    sinew_frames_options options = {sizeof options, keep_lines};
    sinew_frames *frames;
    assert_int_equal(sinew_frames_open(path, s->asset->input_rig, &options, &frames, NULL),
                     SINEW_OK);
    return frames;
}

static const sinew_frames_line *next_line(sinew_frames *frames)
{
    const sinew_frames_line *line;
    sinew_error error;
    if (sinew_frames_read(frames, &line, &error) != SINEW_OK) {
        fail_msg("%s: %s", error.field, error.message);
    }
    return line;
}

static void gives_only_the_parts_that_a_line_has(void **state)
{
    write_text("f",
               "{'time': 0.5, 'root': {'translation': [10000.0001, 0, 0]}, 'space': 'skeleton',"
               " 'bones': {'Head': {'rotation': [0, 1, 0, 0]}, 'pelvis': {'scale': [2, 2, 2]}},"
               " 'variables': {'gaze': null}}\n{'tick': -3}");
    sinew_frames *frames = open_frames(*state, "f", false);
    const sinew_frame *frame = next_line(frames)->frame;
    assert_true(!frame->by_tick && frame->time == 0.5 && frame->root.translation.x == 10000.0001);
    assert_int_equal(frame->root_parts, SINEW_PART_TRANSLATION);
    assert_int_equal(frame->space, SINEW_SPACE_SKELETON);
    assert_int_equal(frame->translations.count, 0);
    assert_true(frame->rotations.count == 1 && frame->rotations.bones[0] == 1);
    assert_true(((const sinew_quat *)frame->rotations.values)->y == 1);
    assert_true(frame->scales.count == 1 && frame->scales.bones[0] == 0);
    assert_int_equal(frame->variables[0].value.kind, SINEW_VALUE_NONE);

    frame = next_line(frames)->frame;
    assert_true(frame->by_tick && frame->tick == -3 && frame->root_parts == 0);
    assert_null(next_line(frames));
    sinew_frames_close(frames);
}

static void reads_every_kind_of_event(void **state)
{
    write_text(
        "f", "{'time': 0, 'events': ["
             "{'set': {'modifier': 'm', 'field': 'chains.0', 'value': {'drag': 1, 'c': []}}},"
             "{'bind': {'modifier': 'm', 'field': 'target', 'variable': null}},"
             "{'tween': {'variable': 'v', 'to': 2, 'duration': 3, 'transition': 'bounce',"
             "           'ease': 'in_out', 'then_deactivate': true}},"
             "{'reset': {}}, {'teleport': {'mode': 'reset'}},"
             "{'hit': {'direction': [0, 0, 1], 'point': [1, 2, 3]}},"
             "{'impulse': {'torque': [0, 90, 0]}}, {'play': {'modifier': 'p'}},"
             "{'insert': {'modifier': {'name': 'n', 'step': {}}}}, {'remove': {'modifier': 'r'}},"
             "{'move': {'modifier': 'm', 'index': 2}}, {'swap': {'profile': 'p', 'fade': 0.5}},"
             "{'enter': {'state': 'in', 'duration': 0}}, {'leave': {'state': 'out'}},"
             "{'track': {'variable': 'v', 'character': 9, 'bone': 'Head'}}, {'lod': {'level': 3}},"
             "{'layers': {'bits': 4294967295}}, {'tag': {'value': '18446744073709551615'}},"
             "{'set': {'modifier': 'm', 'settings': {'a': 1, 'b': null}}}]}");
    sinew_frames *frames = open_frames(*state, "f", false);
    const sinew_event *e = next_line(frames)->frame->events;
    for (int i = 0; i < SINEW_EVENT_TAG; i++) {
        assert_int_equal(e[i].kind, i + 1);
    }
    assert_string_equal(listed(e[0].set.settings, e[0].set.setting_count),
                        "chains.0.drag=1 chains.0.c=[]");
    assert_true(!e[1].bind.variable && strcmp(e[1].bind.path, "target") == 0);
    assert_true(e[2].tween.to == 2 && e[2].tween.duration == 3 && e[2].tween.then_deactivate);
    assert_true(e[2].tween.transition == SINEW_TRANSITION_BOUNCE);
    assert_true(e[2].tween.ease == SINEW_EASE_IN_OUT);
    assert_true(!e[3].reset.modifier && e[4].teleport.mode == SINEW_TELEPORT_RESET);
    assert_true(e[5].hit.strength == SINEW_DEFAULT_HIT_STRENGTH && e[5].hit.has_point);
    assert_vector(e[6].impulse.torque, 0, 90, 0);
    assert_string_equal(e[7].play.modifier, "p");
    assert_true(e[8].insert.index == -1 && strcmp(e[8].insert.modifier->type, "step") == 0);
    assert_string_equal(e[9].remove.modifier, "r");
    assert_true(e[10].move.index == 2 && e[11].swap.fade == 0.5);
    assert_true(e[12].enter.has_duration && !e[13].leave.has_duration);
    assert_true(e[14].track.character == 9 && e[15].lod == 3);
    assert_true(e[16].layers == UINT32_MAX && e[17].tag == UINT64_MAX);
    assert_string_equal(listed(e[18].set.settings, e[18].set.setting_count), "a=1 b=null");
    sinew_frames_close(frames);
}

static void sets_shots_and_changes_to_the_world_apart(void **state)
{
    write_text("f", "{'time': 0, 'events': [{'wind': {'gust': 2}},"
                    "{'shot': {'origin': [0, 1, 5], 'direction': [0, 0, -1], 'time': 0,"
                    "          'range': 0, 'max_contacts': 3, 'every_hitbox': true,"
                    "          'meets_untrusted': true}},"
                    "{'property_set': {'name': 'soft', 'wiggle_rotation': {'spring_freq': 1}}},"
                    "{'shot': {'origin': [0, 0, 0], 'direction': [1, 0, 0], 'radius': 0.5,"
                    "          'max_distance': 9, 'mask': 6, 'strength': 20}}]}");
    sinew_frames *frames = open_frames(*state, "f", false);
    const sinew_frames_line *line = next_line(frames);
    assert_true(line->frame->event_count == 0 && line->shot_count == 2 && line->command_count == 2);
    assert_true(line->commands[0].wind->gust == 2);
    assert_string_equal(line->commands[1].put_property_set->name, "soft");
    const sinew_query *ray = &line->shots[0], *sweep = &line->shots[1];
    assert_true(ray->kind == SINEW_QUERY_RAY && ray->has_time && ray->strength == 0);
    assert_true(sweep->kind == SINEW_QUERY_SWEEP && !sweep->has_time && sweep->mask == 6);
    assert_true(sweep->max_distance == 9 && sweep->strength == 20 && !sweep->has_range);
    assert_true(ray->has_range && ray->max_contacts == 3 && ray->every_hitbox &&
                ray->meets_untrusted);
    sinew_frames_close(frames);
}

static void names_the_line_of_a_fault_and_goes_on(void **state)
{
    static const char *const faults[][2] = {
        {"{}", "f:1: time: is required"},
        {"{'time': 1e999}", "f:2: bad JSON"},
        {"{'time': 0, 'root': {'scale': [1, 1, 1e39]}}", "f:3: root.scale.2: 1e+39 is too large"},
        {"{'time': 0, 'bones': {'Haed': {}}}", "f:4: bones: no bone 'Haed'; the nearest is 'Head'"},
        {"{'time': 0, 'bones': {'Head': {'rotation': [0, 0, 0, 0]}}}", "Head.rotation: a rotation"},
        {"{'time': 0, 'events': [{'rest': {}}]}", "no event 'rest'; the nearest is 'reset'"},
        {"{'time': 0, 'events': [{'reset': {}, 'hit': {}}]}", "events.0: an event is an object"},
        {"{'time': 0, 'events': [{'set': {'modifier': 'm', 'field': 'a'}}]}", "set: needs 'field'"},
        {"{'time': 0, 'events': [{'teleport': {'mode': 'x'}}]}", "is not one of: keep reset"},
        {"{'time': 0, 'events': [{'tag': {'value': '-1'}}]}", "digits of a 64-bit number"},
        {"{'time': 0,", "each line must hold one whole object"},
        {"{'time': NaN}", "every number must be finite"},
        {"null", "f:13: must be an object"},
    };
    char text[2048] = "";
    for (size_t i = 0; i < COUNT(faults); i++) {
        append(text, sizeof text, "%s\n", faults[i][0]);
    }
    write_text("f", "%s{'time': 7}", text);
    scratch *s = *state;
    sinew_frames *frames = open_frames(s, "f", false);
    for (size_t i = 0; i < COUNT(faults); i++) {
        const sinew_frames_line *line;
        assert_int_not_equal(sinew_frames_read(frames, &line, &s->error), SINEW_OK);
        assert_null(line);
        assert_error(&s->error, faults[i][1]);
    }
    assert_true(next_line(frames)->frame->time == 7);
    sinew_frames_close(frames);
}

static void counts_lines_in_any_encoding_and_can_keep_them(void **state)
{
    for (int form = 0; form < 6; form++) {
        write_text("f",
                   "%s\r\n{'time': 1, 'bones': {'頭': {'scale': [1, 1, 1]}}}\r\n  \r// note\n"
                   "{'time': 2,}",
                   form == 5 ? "\xef\xbb\xbf" : "");
        if (form < 4) {
            widen_file("f", form & 1, form & 2);
        }
        sinew_frames *frames = open_frames(*state, "f", true);
        const sinew_frames_line *first = next_line(frames), *second = next_line(frames);
        assert_null(next_line(frames));
        assert_true(first->number == 2 && first->frame->scales.bones[0] == 1);
        assert_true(second->number == 5 && second->frame->time == 2);
        sinew_frames_close(frames);
    }
}

static void answers_a_pipe_before_it_is_closed(void **state)
{
    static const char text[] = "{\"time\": 4}\n";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(dup2(ends[0], STDIN_FILENO), STDIN_FILENO);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    sinew_frames *frames = open_frames(*state, "-", false);
    assert_true(next_line(frames)->frame->time == 4);
    close(ends[1]);
    assert_null(next_line(frames));
    close(ends[0]);
    sinew_frames_close(frames);
}

static void refuses_a_line_over_the_limit(void **state)
{
    scratch *s = *state;
    write_text("f", "{}");
    assert_int_equal(truncate("f", (16 << 20) + 1), 0);
    sinew_frames *frames = open_frames(s, "f", false);
    const sinew_frames_line *line;
    assert_int_equal(sinew_frames_read(frames, &line, &s->error), SINEW_LIMIT);
    assert_error(&s->error, "f:1: the line is over the limit of 16 MiB");
    sinew_frames_close(frames);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(gives_only_the_parts_that_a_line_has),
        SCRATCH_TEST(reads_every_kind_of_event),
        SCRATCH_TEST(sets_shots_and_changes_to_the_world_apart),
        SCRATCH_TEST(names_the_line_of_a_fault_and_goes_on),
        SCRATCH_TEST(counts_lines_in_any_encoding_and_can_keep_them),
        SCRATCH_TEST(answers_a_pipe_before_it_is_closed),
        SCRATCH_TEST(refuses_a_line_over_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
