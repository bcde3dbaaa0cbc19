/* How a world takes, stores and gives back the pieces of its level. */

#include "math/float_mode.h"
#include "world/definition_type.h"

enum { PIECE_COST = 1000, PIECES_PER_COST = 8, TRIANGLE_COST = 150, VERTEX_COST = 10 };

static sinew_status build_mesh(sinew_world *world, const sinew_mesh_def *given,
                               sinew_cost_budget *budget, const sinew_mesh **mesh,
                               sinew_error *error)
{
    sinew_mesh_def def;
    sinew_status status = sinew_mesh_read(&def, given, error);
    if (status == SINEW_OK) {
        status = sinew_cost_budget_spend(
            budget, (sinew_cost)def.triangle_count * TRIANGLE_COST + def.vertex_count * VERTEX_COST,
            error);
    }
    return status == SINEW_OK ? sinew_mesh_create(given, &world->allocator, mesh, error) : status;
}

static sinew_status compile(sinew_world *world, const sinew_piece_def *given,
                            sinew_cost_budget *budget, const void **built, sinew_error *error)
{
    sinew_piece_def def;
    sinew_status status = sinew_piece_read(&def, given, error);
    if (status != SINEW_OK) {
        return status;
    }
    size_t index, count = world->definitions[SINEW_DEFINITION_PIECE].count;
    count += !sinew_world_find_piece(world, def.name, &index);
    status = count > SINEW_MAX_PIECES
                 ? sinew_fail(error, SINEW_LIMIT, NULL, "a level holds at most %d pieces",
                              SINEW_MAX_PIECES)
                 : sinew_cost_budget_spend(budget, PIECE_COST + count / PIECES_PER_COST, error);
    const sinew_mesh *mesh = NULL;
    if (status == SINEW_OK && def.mesh && !def.built_mesh) {
        status =
            sinew_fail_within(error, build_mesh(world, def.mesh, budget, &mesh, error), "mesh");
        def.built_mesh = mesh;
    }
    if (status == SINEW_OK) {
        *built = sinew_piece_create(&world->allocator, &def);
        if (!*built || !sinew_level_reserve(&world->context.level, &world->allocator, count)) {
            status = sinew_out_of_memory(error);
        }
    }
    sinew_mesh_release(mesh);
    return sinew_fail_within(error, status, "level.%s", def.name);
}

static sinew_status build(sinew_world *world, const void *given, const void **built,
                          sinew_error *error)
{
    return compile(world, given, &world->budget, built, error);
}

static size_t index_of(const sinew_world *world, const sinew_piece *piece)
{
    size_t index = 0;
    sinew_world_find_piece(world, piece->header.name, &index);
    return index;
}

static void after_put(sinew_world *world, const void *piece)
{
    sinew_level_note_put(&world->context.level, &world->allocator, index_of(world, piece));
}

static void before_drop(sinew_world *world, const void *piece)
{
    sinew_level_note_drop(&world->context.level, &world->allocator, index_of(world, piece));
}

/* ---- Snapshots ---- */

/* Pieces may share a mesh, which is then stored once. */
static const sinew_mesh *archive_mesh(sinew_archive *a, const sinew_mesh *mesh)
{
    const void *object = mesh;
    if (!sinew_archive_refer(a, &a->meshes, &object)) {
        return object;
    }
    const sinew_snapshot_store *store = a->store;
    uint32_t number = 0;
    if (store && store->number_of_mesh && a->mode == SINEW_WRITING) {
        number = store->number_of_mesh(store->context, mesh);
    }
    sinew_archive_words(a, &number, store != NULL);
    if (store && number != 0) {
        if (sinew_archive_reads(a)) {
            mesh = sinew_mesh_retain(store->mesh ? store->mesh(store->context, number) : NULL);
            sinew_archive_expect(a, mesh != NULL, "a mesh that its store lacks");
        }
        return sinew_archive_adopt(a, &a->meshes, mesh);
    }
    sinew_mesh_def def = mesh ? mesh->def : (sinew_mesh_def){sizeof def};
    void *vertices = sinew_archive_list(a, &def.vertices, &def.vertex_count, sizeof *def.vertices);
    sinew_archive_floats(a, vertices, 3 * def.vertex_count);
    void *triangles =
        sinew_archive_list(a, &def.triangles, &def.triangle_count, 3 * sizeof *def.triangles);
    sinew_archive_words(a, triangles, 3 * def.triangle_count);
    if (sinew_archive_reads(a)) {
        sinew_archive_check(a, build_mesh(a->world, &def, NULL, &mesh, a->error));
    }
    return sinew_archive_adopt(a, &a->meshes, mesh);
}

static const void *archive(sinew_archive *a, const void *object)
{
    const sinew_piece *piece = object;
    sinew_piece_def def = piece ? piece->def : (sinew_piece_def){sizeof def};
    sinew_archive_text(a, &def.name);
    sinew_archive_doubles(a, &def.translation, 3);
    sinew_archive_floats(a, &def.rotation, 4);
    sinew_archive_words(a, &def.layers, 1);
    sinew_archive_floats(a, &def.box, 3);
    def.built_mesh = archive_mesh(a, def.built_mesh);
    if (sinew_archive_reads(a)) {
        sinew_archive_check(a, compile(a->world, &def, NULL, &object, a->error));
    }
    return object;
}

/* ---- Reading ---- */

bool sinew_world_find_piece(const sinew_world *world, const char *name, size_t *index)
{
    return name &&
           sinew_name_table_locate(&world->definitions[SINEW_DEFINITION_PIECE], name, index);
}

bool sinew_world_piece(const sinew_world *world, size_t index, const double *time,
                       sinew_piece_def *piece)
{
    const sinew_level *level = &world->context.level;
    if (index >= level->count) {
        return false;
    }
    double position =
        time && !isnan(*time) ? sinew_world_tick_position(world, *time) : SINEW_LATEST;
    sinew_float_mode host_mode = sinew_float_mode_enter();
    sinew_waypoint at = sinew_level_locate(level, index, position);
    sinew_float_mode_leave(host_mode);
    sinew_piece_def whole = sinew_level_piece(level, index)->def;
    whole.size = piece->size;
    whole.translation = at.translation;
    whole.rotation = at.rotation;
    memcpy(piece, &whole, piece->size < sizeof whole ? piece->size : sizeof whole);
    return true;
}

/* The time of a piece's latest place decides whether its next is a motion. */
static void add_latest_place(sinew_blueprint *blueprint, size_t index)
{
    const sinew_tick_context *context = &blueprint->world->context;
    double position = sinew_level_locate(&context->level, index, SINEW_LATEST).position;
    if (position == SINEW_EARLIEST) {
        return;
    }
    sinew_place_event *place = sinew_blueprint_allocate(blueprint, 1, sizeof *place);
    sinew_place_list *list = sinew_blueprint_allocate(blueprint, 1, sizeof *list);
    if (place && list) {
        place->piece = sinew_level_piece(&context->level, index)->header.name;
        *list = (sinew_place_list){sizeof *list, place, 1, true, position / context->tick_rate};
        sinew_blueprint_add(blueprint, (sinew_command){SINEW_COMMAND_PLACE, .place = list});
    }
}

static void add_to_blueprint(sinew_blueprint *blueprint)
{
    size_t count = blueprint->world->context.level.count;
    sinew_piece_def *defs = sinew_blueprint_allocate(blueprint, count, sizeof *defs);
    for (size_t i = 0; defs && i < count; i++) {
        defs[i].size = sizeof *defs;
        sinew_world_piece(blueprint->world, i, NULL, &defs[i]);
        sinew_blueprint_add(blueprint,
                            (sinew_command){SINEW_COMMAND_PUT_PIECE, .put_piece = &defs[i]});
    }
    for (size_t i = 0; i < count; i++) {
        add_latest_place(blueprint, i);
    }
}

const sinew_definition_type sinew_piece_kind = {
    .noun = "piece",
    .put_command = SINEW_COMMAND_PUT_PIECE,
    .drop_command = SINEW_COMMAND_DROP_PIECE,
    .build = build,
    .after_put = after_put,
    .before_drop = before_drop,
    .archive = archive,
    .add_to_blueprint = add_to_blueprint,
};
