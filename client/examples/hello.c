/* Walks a character through a server for a second: hello CHARACTER [URL] */
#include <sinew/assets.h>
#include <sinew/client.h>

#include <stdio.h>
#include <stdlib.h>

static sinew_error error;

static void check(sinew_status status)
{
    if (status != SINEW_OK) {
        fprintf(stderr, "%s: %s\n", error.field, error.message);
        exit(1);
    }
}

int main(int argc, char **argv)
{
    sinew_asset *asset;
    check(sinew_asset_load(argc > 1 ? argv[1] : "mannequin.json", NULL, &asset, &error));

    sinew_client *client;
    sinew_client_def def = {sizeof def, argc > 2 ? argv[2] : NULL, .tick_rate = asset->tick_rate};
    check(sinew_client_connect(&def, &client, &error));
    for (size_t i = 0; i < asset->command_count; i++) {
        check(sinew_client_apply(client, &asset->commands[i], NULL, &error));
    }
    sinew_frame frame = {sizeof frame, .root_parts = SINEW_PART_TRANSLATION};
    check(sinew_client_spawn(client, asset->name, &frame.character, &error));

    for (int i = 0; i < 60; i++) {
        frame.time = i / 60.0;
        frame.root.translation.z = 1.4 * frame.time; /* Bones go in frame.transforms. */
        const sinew_reply *reply;
        check(sinew_client_step(client, &frame, 1, &reply, &error));
        const sinew_output *pose = reply->outputs[0];
        printf("%.2f s: %zu bones at z = %.2f\n", pose->time, pose->bone_count,
               pose->root.translation.z);
    }
    sinew_client_close(client);
    sinew_asset_destroy(asset);
}
