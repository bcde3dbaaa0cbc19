/* Times the dearest commands that fit in a message of 4 MiB, and large honest ones: commands [WORD]
 *
 * Each runs without limits, and then under a server's defaults. */

#include "bench.h"
#include "recipe.h"

#include <math.h>
#include <string.h>

enum { CROWD = 10000, MOST_EVENTS = SINEW_MAX_PENDING };

#define SPRINGS "chains.#.root_bone=@ chains.#.end_bone=@+ "

static const recipe springs = {"spring_chain", SPRINGS, 1000};
static const recipe breathing = {"breathing", ""};

/* ---- Parts ---- */

static sinew_profile_def *profile_of(sinew_world *world, const recipe *r, size_t copies,
                                     size_t strands, size_t length)
{
    check(sinew_world_put_rig(world, recipe_rig(strands, length), &error));
    sinew_modifier_def *stack = recipe_allocate(copies, sizeof *stack);
    for (size_t i = 0; i < copies; i++) {
        stack[i] = i == 0 ? recipe_modifier(r, strands, length) : stack[0];
        stack[i].name = recipe_text("%zu", i);
    }
    sinew_profile_def *profile = recipe_allocate(1, sizeof *profile);
    *profile = (sinew_profile_def){sizeof *profile, "profile", "rig", .stack = stack,
                                   .modifier_count = copies};
    return profile;
}

static void declare(sinew_profile_def *profile, size_t count)
{
    sinew_variable_def *variables = recipe_allocate(count, sizeof *variables);
    for (size_t i = 0; i < count; i++) {
        variables[i] =
            (sinew_variable_def){sizeof *variables, recipe_text("v%zu", i), SINEW_NUMBER(0)};
    }
    profile->variables = variables;
    profile->variable_count = count;
}

static void populate(sinew_world *world, const sinew_profile_def *profile, size_t count)
{
    check(sinew_world_put_profile(world, profile, &error));
    for (size_t i = 0; i < count; i++) {
        check(sinew_world_spawn(world, profile->name, &(sinew_character_id){0}, &error));
    }
}

static sinew_event *repeat(sinew_event event, size_t count)
{
    sinew_event *events = recipe_allocate(count, sizeof *events);
    for (size_t i = 0; i < count; i++) {
        events[i] = event;
    }
    return events;
}

static sinew_event set_of(const char *path, sinew_value value)
{
    sinew_setting *setting = recipe_allocate(1, sizeof *setting);
    *setting = (sinew_setting){path, value};
    return (sinew_event){SINEW_EVENT(SET), .set = {"0", setting, 1}};
}

static sinew_command put(const sinew_profile_def *profile)
{
    return (sinew_command){SINEW_COMMAND_PUT_PROFILE, .put_profile = profile};
}

/* The first characters each get a frame like this one. */
static sinew_command step(sinew_frame frame, size_t characters)
{
    sinew_frame *frames = recipe_allocate(characters, sizeof *frames);
    for (size_t i = 0; i < characters; i++) {
        frames[i] = frame;
        frames[i].size = sizeof frame;
        frames[i].character = (sinew_character_id)i + 1;
    }
    sinew_batch *batch = recipe_allocate(1, sizeof *batch);
    *batch = (sinew_batch){sizeof *batch, frames, characters};
    return (sinew_command){SINEW_COMMAND_STEP, .step = batch};
}

static sinew_command send(const sinew_event *events, size_t count, size_t characters)
{
    return step((sinew_frame){.events = events, .event_count = count}, characters);
}

/* ---- Honest ---- */

static sinew_command honest_rig(sinew_world *world)
{
    (void)world;
    return (sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = recipe_rig(1015, 4)};
}

static sinew_command honest_springs(sinew_world *world)
{
    static const recipe clothed = {
        "spring_chain", SPRINGS "colliders.#.bone=Hips colliders.#.sphere.radius=0.1", 32};
    return put(profile_of(world, &clothed, 8, 253, 16));
}

static sinew_command honest_many_chains(sinew_world *world)
{
    return put(profile_of(world, &springs, 1, 1000, 4));
}

static sinew_command honest_crowd(sinew_world *world)
{
    sinew_profile_def *profile = profile_of(world, &(recipe){"spring_chain", SPRINGS, 4}, 5, 4, 5);
    declare(profile, 4);
    populate(world, profile, CROWD);
    sinew_event *events = repeat(set_of("influence", (sinew_value)SINEW_NUMBER(0.5)), 3);
    events[1] = (sinew_event){SINEW_EVENT(HIT), .hit = {{1, 0, 0}, 10, "Head"}};
    events[2] = (sinew_event){SINEW_EVENT(TWEEN), .tween = {"1", "influence", .duration = 1}};
    return send(events, 3, CROWD);
}

/* ---- Dear ---- */

static sinew_command many_settings(sinew_world *world)
{
    static const recipe curve = {
        "spline_ik", "root_bone=@ end_bone=@+ points.#.tilt=1 points.#.position=0,1,2", 64};
    return put(profile_of(world, &curve, 256, 1, 5));
}

static sinew_command long_paths(sinew_world *world)
{
    static const recipe unknown = {
        "breathing",
        "a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.a.#=1",
        40000};
    return put(profile_of(world, &unknown, 1, 1, 5));
}

static sinew_command tangled_chains(sinew_world *world)
{
    return put(profile_of(world, &springs, 64, 1, 16));
}

static sinew_command tangled_constraints(sinew_world *world)
{
    static const recipe aims = {
        "node_constraint", "constraints.#.bone=B# constraints.#.source=Head constraints.#.kind=aim",
        1024};
    return put(profile_of(world, &aims, 32, 64, 16));
}

static sinew_command named_colliders(sinew_world *world)
{
    static const recipe named = {
        "spring_chain",
        "chains.0.root_bone=B0 chains.0.end_bone=B1 chains.0.colliders.#=c# colliders.#.name=c# "
        "colliders.#.sphere.radius=1",
        256};
    return put(profile_of(world, &named, 128, 1, 5));
}

static sinew_command retargets(sinew_world *world)
{
    sinew_profile_def *profile = profile_of(world, &(recipe){"retarget", ""}, 256, 1, 4000);
    profile->source_rig = "rig";
    return put(profile);
}

static sinew_command recompiling_states(sinew_world *world)
{
    sinew_profile_def *profile = profile_of(world, &springs, 1, 1000, 4);
    sinew_state_def *states = recipe_allocate(SINEW_MAX_STATES, sizeof *states);
    sinew_event *events = repeat(set_of("mutable_bone_axes", (sinew_value)SINEW_BOOL(false)), 1);
    for (size_t i = 0; i < SINEW_MAX_STATES; i++) {
        states[i] = (sinew_state_def){sizeof *states, recipe_text("%zu", i), .enter = events,
                                      .enter_count = 1};
    }
    profile->states = states;
    profile->state_count = SINEW_MAX_STATES;
    return put(profile);
}

static sinew_command recompiling_events(sinew_world *world)
{
    populate(world, profile_of(world, &springs, 1, 1000, 4), 4);
    return send(repeat(set_of("mutable_bone_axes", (sinew_value)SINEW_BOOL(false)), 64), 64, 4);
}

static sinew_command controls_in_reverse(sinew_world *world)
{
    static const char *const names[] = {"wind", "gravity", "drag", "stiffness"};
    populate(world, profile_of(world, &springs, 1, 1000, 4), 16);
    sinew_event *events = recipe_allocate(4000, sizeof *events);
    for (size_t i = 0; i < 4000; i++) {
        events[i] = set_of(recipe_text("chains.%zu.%s", 999 - i / 4, names[i % 4]),
                           (sinew_value)SINEW_NUMBER(0));
    }
    return send(events, 4000, 16);
}

static sinew_command swaps_of_variables(sinew_world *world)
{
    sinew_profile_def *profile = profile_of(world, &breathing, 0, 1, 5);
    declare(profile, SINEW_MAX_VARIABLES);
    populate(world, profile, 1);
    return send(repeat((sinew_event){SINEW_EVENT(SWAP), .swap = {"profile"}}, MOST_EVENTS),
                MOST_EVENTS, 1);
}

static sinew_command swaps_of_stacks(sinew_world *world)
{
    populate(world, profile_of(world, &breathing, 255, 1, 5), 100);
    return send(repeat((sinew_event){SINEW_EVENT(SWAP), .swap = {"profile"}}, 16), 16, 100);
}

static sinew_command assignments(sinew_world *world)
{
    sinew_profile_def *profile = profile_of(world, &breathing, 0, 1, 5);
    declare(profile, SINEW_MAX_VARIABLES);
    populate(world, profile, 1000);
    sinew_assignment *all = recipe_allocate(SINEW_MAX_VARIABLES, sizeof *all);
    for (size_t i = 0; i < SINEW_MAX_VARIABLES; i++) {
        all[i] = (sinew_assignment){profile->variables[i].name, SINEW_NUMBER(1)};
    }
    return step((sinew_frame){.variables = all, .variable_count = SINEW_MAX_VARIABLES}, 1000);
}

static sinew_command hits_on_a_star(sinew_world *world)
{
    populate(world, profile_of(world, &(recipe){"hit_reaction", "bone=B0 parents=64"}, 2, 4000, 1),
             1);
    return send(repeat((sinew_event){SINEW_EVENT(HIT), .hit = {{1, 0, 0}, 1}}, MOST_EVENTS),
                MOST_EVENTS, 1);
}

static sinew_command binds_and_tweens(sinew_world *world)
{
    sinew_profile_def *profile = profile_of(world, &springs, 1, 1000, 4);
    declare(profile, 1);
    populate(world, profile, 1);
    sinew_event *events =
        repeat((sinew_event){SINEW_EVENT(TWEEN), .tween = {"0", "influence"}}, MOST_EVENTS);
    for (size_t i = 0; i < MOST_EVENTS; i += 2) {
        events[i] =
            (sinew_event){SINEW_EVENT(BIND), .bind = {"0", "influence", i % 4 ? NULL : "v0"}};
    }
    return send(events, MOST_EVENTS, 1);
}

static sinew_command set_over_a_crowd(sinew_world *world)
{
    static const sinew_property_set_def set = {sizeof set, "set", "breathing"};
    sinew_command command = {SINEW_COMMAND_PUT_PROPERTY_SET, .put_property_set = &set};
    check(sinew_world_apply(world, &command, &error));
    populate(world, profile_of(world, &(recipe){"breathing", "property_set=set"}, 32, 1, 5), CROWD);
    return command;
}

static sinew_command misspelt_bone(sinew_world *world)
{
    return put(
        profile_of(world, &(recipe){"breathing", recipe_text("bone=x%063d", 0)}, 1, 1, 4000));
}

/* ---- Measuring ---- */

typedef sinew_command setting_up(sinew_world *world);

/* clang-format off */
#define TRIAL(name) {#name, name}
/* clang-format on */

static const struct {
    const char *name;
    setting_up *set_up;
} trials[] = {
    TRIAL(honest_rig),          TRIAL(honest_springs),      TRIAL(honest_many_chains),
    TRIAL(honest_crowd),        TRIAL(many_settings),       TRIAL(long_paths),
    TRIAL(tangled_chains),      TRIAL(tangled_constraints), TRIAL(named_colliders),
    TRIAL(retargets),           TRIAL(recompiling_states),  TRIAL(recompiling_events),
    TRIAL(controls_in_reverse), TRIAL(swaps_of_variables),  TRIAL(swaps_of_stacks),
    TRIAL(assignments),         TRIAL(hits_on_a_star),      TRIAL(binds_and_tweens),
    TRIAL(set_over_a_crowd),    TRIAL(misspelt_bone),
};

/* The milliseconds of its longest part that cannot be sliced. */
static double time_command(setting_up *set_up, const sinew_world_limits *limits,
                           sinew_status *status)
{
    sinew_world *world;
    check(sinew_world_create(NULL, &world, &error));
    sinew_command command = set_up(world);
    check(sinew_world_set_limits(world, limits, &error));
    double start = microseconds();
    *status = command.kind == SINEW_COMMAND_STEP
                  ? sinew_world_begin_step(world, command.step, &error)
                  : sinew_world_apply(world, &command, &error);
    double longest = microseconds() - start;
    for (bool done = false; !done; longest = fmax(longest, microseconds() - start)) {
        start = microseconds();
        done = sinew_world_continue_step(world, 1000);
    }
    sinew_world_destroy(world);
    recipe_forget();
    return longest / 1000;
}

int main(int argc, char **argv)
{
    const sinew_world_limits defaults = {sizeof defaults, .tick_cost = 5000,
                                         .command_cost = 100000};
    printf("%-22s%14s%12s  %s\n", "command", "unlimited ms", "limited ms", "verdict");
    for (size_t i = 0; i < sizeof trials / sizeof *trials; i++) {
        if (argc > 1 && !strstr(trials[i].name, argv[1])) {
            continue;
        }
        sinew_status status;
        double unlimited = time_command(trials[i].set_up, NULL, &status);
        double held = time_command(trials[i].set_up, &defaults, &status);
        const char *limit = status == SINEW_LIMIT ? strrchr(error.message, '(') : NULL;
        printf("%-22s%14.1f%12.1f  %s %s\n", trials[i].name, unlimited, held,
               sinew_status_name(status), limit ? limit : "");
    }
    return 0;
}
