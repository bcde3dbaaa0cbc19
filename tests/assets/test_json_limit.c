/* JSON that would take memory out of all proportion is refused, in every kind of file. */

#include "scratch.h"

#include <stdlib.h>

static const char refusal[] = "the JSON has so many values";

/* An object of a megabyte, which ends with a list of item. The caller frees it. */
static char *list_of(const char *start, const char *item)
{
    enum { SIZE = 1 << 20 };
    char *text = calloc(SIZE + 256, 1), *at = text;
    assert_non_null(text);
    for (at = stpcpy(at, start); at < text + SIZE;) {
        at = stpcpy(stpcpy(at, item), ",");
    }
    stpcpy(stpcpy(at, item), "]}");
    return text;
}

static void is_refused_in_gltf_glb_and_character_files(void **state)
{
    scratch *s = *state;
    static const char *const files[][2] = {{"{\"nodes\": [", "{}"},
                                           {"{\"nodes\": [{}], \"extras\": [", "[[]]"},
                                           {"{\"rig\": {}, \"stack\": [", "{}"}};
    for (size_t i = 0; i < COUNT(files); i++) {
        char *text = list_of(files[i][0], files[i][1]);
        write_bytes("file", text, strlen(text));
        assert_int_equal(try_load(s, "file"), SINEW_LIMIT);
        assert_error(&s->error, refusal);
        free(text);
    }

    enum { HEADER = 20 };
    char *glb = list_of("glTF................{\"nodes\": [", "{}");
    const uint32_t size = (uint32_t)strlen(glb), words[] = {2, size, size - HEADER, 0x4e4f534a};
    for (size_t i = 0; i < sizeof words; i++) {
        glb[4 + i] = (char)(words[i / 4] >> 8 * (i % 4));
    }
    write_bytes("file", glb, size);
    assert_int_equal(try_load(s, "file"), SINEW_LIMIT);
    assert_error(&s->error, refusal);
    free(glb);
}

static void is_refused_in_a_frames_file(void **state)
{
    scratch *s = *state;
    load_text(s, "{'nodes': [{}]}");
    char *text = list_of("{\"tick\": 0, \"events\": [", "{}");
    write_bytes("frames", text, strlen(text));
    free(text);
    sinew_frames *frames;
    const sinew_frames_line *line;
    assert_int_equal(sinew_frames_open("frames", s->asset->rig, NULL, &frames, &s->error),
                     SINEW_OK);
    assert_int_equal(sinew_frames_read(frames, &line, &s->error), SINEW_LIMIT);
    assert_error(&s->error, refusal);
    sinew_frames_close(frames);
}

static void dense_but_honest_json_is_read(void **state)
{
    scratch *s = *state;
    char *text = list_of("{\"nodes\": [{}], \"extras\": [",
                         "{\"sampler\":0,\"target\":{\"node\":1,\"path\":\"scale\"}},\"{{{{[[[[\"");
    write_bytes("file", text, strlen(text));
    load(s, "file");
    assert_int_equal(sinew_rig_bone_count(s->asset->rig), 1);
    free(text);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(is_refused_in_gltf_glb_and_character_files),
        SCRATCH_TEST(is_refused_in_a_frames_file),
        SCRATCH_TEST(dense_but_honest_json_is_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
