#include "crowd.h"

#include "check.h"
#include "same.h"

#include <stdio.h>

static const sinew_setting settings[] = {{"bone", SINEW_TEXT("b1")}};
static const sinew_modifier_def lagging = {sizeof lagging, "lagging", "trail", settings, 1};
static const sinew_variable_def mood = {sizeof mood, "mood", SINEW_NUMBER(0.1)};
static const sinew_hitbox_def hitbox = {sizeof hitbox, "body", "b0", .radius = 0.25f};
static const sinew_humanoid_bone head = {"Head", "b1"};
static const sinew_profile_def profile = {
    sizeof profile,
    "walker",
    "chain",
    .variables = &mood,
    .variable_count = 1,
    .stack = &lagging,
    .modifier_count = 1,
    .hitboxes = &hitbox,
    .hitbox_count = 1,
};

sinew_world_def crowd_world_def(void)
{
    return (sinew_world_def){sizeof(sinew_world_def), .types = sinew_plugin_types(),
                             .type_count = 1};
}

static const sinew_rig_def *make_chain(sinew_arena *arena, size_t count)
{
    sinew_bone_def *bones = present(sinew_arena_allocate(arena, count, sizeof *bones));
    for (size_t i = 0; i < count; i++) {
        char name[32];
        snprintf(name, sizeof name, "b%zu", i);
        bones[i] =
            (sinew_bone_def){sinew_arena_text(arena, name), (sinew_bone)i - 1, SINEW_IDENTITY};
        bones[i].rest.translation.y = 0.1f;
    }
    sinew_rig_def rig = {sizeof rig, "chain", bones, count, &head, 1};
    return present(sinew_arena_copy(arena, &rig, 1, sizeof rig));
}

crowd *crowd_create(size_t bone_count, size_t count)
{
    crowd *self = present(calloc(1, sizeof *self));
    self->bone_count = bone_count;
    self->count = count;
    self->frames = sinew_arena_allocate(&self->arena, count, sizeof *self->frames);
    self->bones = sinew_arena_allocate(&self->arena, count * bone_count, sizeof *self->bones);
    self->definitions[0] =
        (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = make_chain(&self->arena, bone_count)};
    self->definitions[1] = (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = &profile};

    sinew_error error;
    sinew_world_def def = crowd_world_def();
    expect_ok(sinew_world_create(&def, &self->world, &error), &error);
    for (size_t i = 0; i < CROWD_DEFINITIONS; i++) {
        expect_ok(sinew_world_apply(self->world, &self->definitions[i], &error), &error);
    }
    for (size_t i = 0; i < count; i++) {
        sinew_character_id id;
        expect_ok(sinew_world_spawn(self->world, "walker", &id, &error), &error);
    }
    return self;
}

void crowd_destroy(crowd *self)
{
    sinew_world_destroy(self->world);
    sinew_arena_free(&self->arena);
    free(self);
}

sinew_command crowd_move(crowd *self, int64_t tick)
{
    for (size_t i = 0; i < self->count; i++) {
        sinew_transform *bones = &self->bones[i * self->bone_count];
        for (size_t j = 0; j < self->bone_count; j++) {
            float sway = (float)((7 * i + 3 * j + 5 * (size_t)tick) % 31) / 300;
            bones[j] = (sinew_transform){{sway, 0.1f, 0}, {sway, 0, 0, 1}, {1, 1, 1}};
        }
        self->frames[i] = (sinew_frame){
            sizeof *self->frames,
            .character = (sinew_character_id)i + 1,
            .by_tick = true,
            .tick = tick,
            .root_parts = SINEW_PART_TRANSLATION,
            .root.translation = {(double)i, 0, 10000.1},
            .transforms = {bones, self->bone_count},
        };
    }
    self->batch = (sinew_batch){sizeof self->batch, self->frames, self->count};
    return (sinew_command){SINEW_COMMAND_STEP, .step = &self->batch};
}

void crowd_expect(crowd *self, const sinew_reply *reply)
{
    sinew_error error;
    sinew_command command = {SINEW_COMMAND_STEP, .step = &self->batch};
    expect_ok(sinew_world_apply(self->world, &command, &error), &error);
    expect_ok(reply->error.status, &reply->error);
    assert_int_equal(reply->output_count, self->count);
    for (size_t i = 0; i < self->count; i++) {
        same_output(sinew_character_output(self->world, self->frames[i].character),
                    reply->outputs[i]);
    }
    size_t count;
    const sinew_verdict *verdicts = sinew_world_verdicts(self->world, &count);
    assert_int_equal(reply->verdict_count, count);
    for (size_t i = 0; i < count; i++) {
        same_verdict(&verdicts[i], &reply->verdicts[i]);
    }
}

void crowd_send(const crowd *self, sinew_client *client)
{
    sinew_error error;
    for (size_t i = 0; i < CROWD_DEFINITIONS; i++) {
        expect_ok(sinew_client_apply(client, &self->definitions[i], NULL, &error), &error);
    }
    for (size_t i = 0; i < self->count; i++) {
        sinew_character_id id;
        expect_ok(sinew_client_spawn(client, "walker", &id, &error), &error);
        assert_int_equal(id, i + 1);
    }
}

void crowd_step(crowd *self, sinew_client *client, int64_t tick)
{
    sinew_error error;
    const sinew_reply *reply;
    crowd_move(self, tick);
    expect_ok(sinew_client_step(client, self->frames, self->count, &reply, &error), &error);
    crowd_expect(self, reply);
}
