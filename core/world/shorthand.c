/* The commonest commands as plain calls. */

#include <sinew/world.h>

sinew_status sinew_world_put_rig(sinew_world *world, const sinew_rig_def *rig, sinew_error *error)
{
    return sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_PUT_RIG, .put_rig = rig}, error);
}

sinew_status sinew_world_put_profile(sinew_world *world, const sinew_profile_def *profile,
                                     sinew_error *error)
{
    sinew_command command = {SINEW_COMMAND_PUT_PROFILE, .put_profile = profile};
    return sinew_world_apply(world, &command, error);
}

sinew_status sinew_world_spawn(sinew_world *world, const char *profile,
                               sinew_character_id *character, sinew_error *error)
{
    sinew_spawn_def def = {sizeof def, sinew_world_unused_id(world), profile};
    sinew_command command = {SINEW_COMMAND_SPAWN, .spawn = &def};
    sinew_status status = sinew_world_apply(world, &command, error);
    *character = status == SINEW_OK ? def.character : 0;
    return status;
}

sinew_status sinew_world_despawn(sinew_world *world, sinew_character_id character,
                                 sinew_error *error)
{
    sinew_command command = {SINEW_COMMAND_DESPAWN, .despawn = character};
    return sinew_world_apply(world, &command, error);
}

sinew_status sinew_world_step(sinew_world *world, const sinew_frame *frames, size_t count,
                              sinew_error *error)
{
    sinew_batch batch = {.size = sizeof batch, .frames = frames, .frame_count = count};
    return sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_STEP, .step = &batch}, error);
}

sinew_status sinew_world_send_events(sinew_world *world, sinew_character_id character,
                                     const sinew_event *events, size_t count, sinew_error *error)
{
    sinew_event_list list = {sizeof list, character, events, count};
    return sinew_world_apply(world, &(sinew_command){SINEW_COMMAND_EVENTS, .events = &list}, error);
}
