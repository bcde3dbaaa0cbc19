/* Ready-made parts of a profile. Each aims a humanoid at the variable "gaze". */

#include "definitions/profile.h"
#include "support/text.h"

#include <string.h>

/* clang-format off */
#define LIST(array) (array), SINEW_COUNT(array)

#define GAZE(bone)                                                                                 \
    {"bone", SINEW_TEXT(bone)}, {"preset", SINEW_TEXT("head_tracking")}

#define LOOK_AT(name, settings)                                                                    \
    {sizeof(sinew_modifier_def), (name), "look_at", LIST(settings), LIST(bindings)}

#define FADE_IN(name, influence, seconds)                                                          \
    {SINEW_EVENT(SET), .set = {(name), LIST(activate)}},                                           \
    {SINEW_EVENT(TWEEN), .tween = {(name), "influence", .to = (influence), .duration = (seconds),  \
                                   SINEW_TRANSITION_SINE, SINEW_EASE_OUT}}

#define FADE_OUT(name, seconds)                                                                    \
    {SINEW_EVENT(TWEEN), .tween = {(name), "influence", .to = 0, .duration = (seconds),            \
                                   SINEW_TRANSITION_SINE, SINEW_EASE_IN, .then_deactivate = true}}

static const sinew_variable_def variables[] = {{sizeof(sinew_variable_def), "gaze", SINEW_NONE}};
static const sinew_binding bindings[] = {{"target", "gaze"}};
static const sinew_setting activate[] = {{"active", SINEW_BOOL(true)}};

static const sinew_setting tracking_head[] = {GAZE("Head")};
static const sinew_modifier_def tracking_stack[] = {LOOK_AT("head_tracking", tracking_head)};

static const sinew_setting shared_spine[] = {GAZE("Spine"), {"influence", SINEW_NUMBER(0.3)}};
static const sinew_setting shared_head[] = {GAZE("Head"), {"influence", SINEW_NUMBER(0.8)}};
static const sinew_modifier_def shared_stack[] = {
    LOOK_AT("gaze_spine", shared_spine),
    LOOK_AT("gaze_head", shared_head),
};
static const sinew_event shared_enter[] = {
    FADE_IN("gaze_spine", 0.3, 0.3),
    FADE_IN("gaze_head", 0.8, 0.3),
};
static const sinew_event shared_leave[] = {FADE_OUT("gaze_spine", 0.3), FADE_OUT("gaze_head", 0.3)};
static const sinew_state_def shared_states[] = {
    {sizeof(sinew_state_def), "shared_gaze", LIST(shared_enter), LIST(shared_leave)},
};

static const sinew_setting dialogue_head[] = {
    GAZE("Head"), {"influence", SINEW_NUMBER(0)}, {"active", SINEW_BOOL(false)},
};
static const sinew_modifier_def dialogue_stack[] = {LOOK_AT("dialogue", dialogue_head)};
static const sinew_event dialogue_enter[] = {FADE_IN("dialogue", 1, 0.4)};
static const sinew_event dialogue_leave[] = {FADE_OUT("dialogue", 0.3)};
static const sinew_state_def dialogue_states[] = {
    {sizeof(sinew_state_def), "dialogue", LIST(dialogue_enter), LIST(dialogue_leave)},
};

static const sinew_profile_def presets[] = {
    {.name = "head_tracking", .variables = LIST(variables), LIST(tracking_stack)},
    {.name = "shared_gaze", .variables = LIST(variables), LIST(shared_stack), LIST(shared_states)},
    {.name = "dialogue", .variables = LIST(variables), LIST(dialogue_stack), LIST(dialogue_states)},
};
/* clang-format on */

const sinew_profile_def *sinew_preset_find(const char *name, sinew_error *error)
{
    sinew_guess guess = {.wanted = name};
    for (size_t i = 0; i < SINEW_COUNT(presets); i++) {
        if (name && strcmp(presets[i].name, name) == 0) {
            return &presets[i];
        }
        sinew_guess_offer(&guess, presets[i].name);
    }
    sinew_fail_unknown(error, SINEW_NOT_FOUND, NULL, "preset", &guess);
    return NULL;
}
