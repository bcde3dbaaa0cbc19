#include "room/bulk.h"

#include "support/endian.h"

#include <openssl/evp.h>
#include <search.h>
#include <string.h>

/* The stored form begins with the size of the second span. */
enum { HEAD_BYTES = 4 };

/* Of a vertex, and of a triangle. */
enum { TRIPLE_BYTES = 12 };

static int compare_digests(const void *a, const void *b)
{
    return memcmp(a, b, SINEW_DIGEST_BYTES);
}

/* ---- Holding ---- */

sinew_bulk *sinew_bulk_hold(sinew_bulk *bulk)
{
    if (bulk) {
        pthread_mutex_lock(&bulk->table->lock);
        bulk->holders++;
        pthread_mutex_unlock(&bulk->table->lock);
    }
    return bulk;
}

void sinew_bulk_release(sinew_bulk *bulk)
{
    if (!bulk) {
        return;
    }
    sinew_bulk_table *table = bulk->table;
    pthread_mutex_lock(&table->lock);
    bool is_last = --bulk->holders == 0;
    if (is_last) {
        tdelete(bulk, &table->by_digest, compare_digests);
    }
    pthread_mutex_unlock(&table->lock);
    if (is_last) {
        if (bulk->mesh) {
            sinew_mesh_release(bulk->mesh);
        } else {
            sinew_release(&table->allocator, bulk->spans[0].data, bulk->spans[0].len, 1);
        }
        pthread_mutex_destroy(&bulk->filling);
        sinew_release(&table->allocator, bulk, 1, sizeof *bulk);
    }
}

/* It is empty if it is new. NULL if out of memory. */
static sinew_bulk *find_or_add(sinew_bulk_table *table, const uint8_t digest[SINEW_DIGEST_BYTES])
{
    sinew_bulk *fresh = sinew_allocate(&table->allocator, 1, sizeof *fresh);
    if (!fresh) {
        return NULL;
    }
    *fresh = (sinew_bulk){.table = table, .filling = PTHREAD_MUTEX_INITIALIZER};
    memcpy(fresh->digest, digest, sizeof fresh->digest);
    pthread_mutex_lock(&table->lock);
    sinew_bulk *const *node = tsearch(fresh, &table->by_digest, compare_digests);
    sinew_bulk *bulk = node ? *node : NULL;
    if (bulk) {
        bulk->holders++;
    }
    pthread_mutex_unlock(&table->lock);
    if (bulk != fresh) {
        sinew_release(&table->allocator, fresh, 1, sizeof *fresh);
    }
    return bulk;
}

sinew_bulk *sinew_bulk_find(sinew_bulk_table *table, const uint8_t digest[SINEW_DIGEST_BYTES])
{
    pthread_mutex_lock(&table->lock);
    sinew_bulk *const *node = tfind(digest, &table->by_digest, compare_digests);
    sinew_bulk *bulk = node && (*node)->bytes > 0 ? *node : NULL;
    if (bulk) {
        bulk->holders++;
    }
    pthread_mutex_unlock(&table->lock);
    return bulk;
}

/* ---- Making ---- */

static bool find_digest(const ProtobufCBinaryData *spans, uint8_t digest[SINEW_DIGEST_BYTES])
{
    uint8_t head[HEAD_BYTES];
    sinew_store_word(head, (uint32_t)spans[1].len);
    EVP_MD_CTX *sum = EVP_MD_CTX_new();
    bool is_done = sum && EVP_DigestInit_ex(sum, EVP_sha256(), NULL) &&
                   EVP_DigestUpdate(sum, head, sizeof head) &&
                   EVP_DigestUpdate(sum, spans[0].data, spans[0].len) &&
                   EVP_DigestUpdate(sum, spans[1].data, spans[1].len) &&
                   EVP_DigestFinal_ex(sum, digest, NULL);
    EVP_MD_CTX_free(sum);
    return is_done;
}

static sinew_status copy_data(sinew_bulk *bulk, ProtobufCBinaryData data, sinew_error *error)
{
    uint8_t *copy = sinew_allocate(&bulk->table->allocator, data.len, 1);
    if (!copy) {
        return sinew_out_of_memory(error);
    }
    bulk->spans[0] = (ProtobufCBinaryData){data.len, memcpy(copy, data.data, data.len)};
    bulk->bytes = data.len;
    return SINEW_OK;
}

static void spans_of(const sinew_mesh_def *def, ProtobufCBinaryData spans[SINEW_BULK_SPANS])
{
    spans[0] = (ProtobufCBinaryData){def->vertex_count * TRIPLE_BYTES, (uint8_t *)def->vertices};
    spans[1] = (ProtobufCBinaryData){def->triangle_count * TRIPLE_BYTES, (uint8_t *)def->triangles};
}

static sinew_status build_mesh(sinew_bulk *bulk, const ProtobufCBinaryData *spans,
                               sinew_error *error)
{
    sinew_mesh_def def = {sizeof def, (void *)spans[0].data, spans[0].len / TRIPLE_BYTES,
                          (void *)spans[1].data, spans[1].len / TRIPLE_BYTES};
    sinew_status status = sinew_mesh_create(&def, &bulk->table->allocator, &bulk->mesh, error);
    if (status == SINEW_OK) {
        spans_of(sinew_mesh_content(bulk->mesh), bulk->spans);
        bulk->bytes = sinew_mesh_bytes(bulk->mesh);
    }
    return status;
}

static sinew_status share(sinew_bulk_table *table, const ProtobufCBinaryData *spans,
                          sinew_bulk **bulk, sinew_error *error)
{
    uint8_t digest[SINEW_DIGEST_BYTES];
    *bulk = find_digest(spans, digest) ? find_or_add(table, digest) : NULL;
    if (!*bulk) {
        return sinew_out_of_memory(error);
    }
    pthread_mutex_lock(&(*bulk)->filling);
    sinew_status status = (*bulk)->bytes > 0 ? SINEW_OK
                          : spans[1].len > 0 ? build_mesh(*bulk, spans, error)
                                             : copy_data(*bulk, spans[0], error);
    pthread_mutex_unlock(&(*bulk)->filling);
    if (status != SINEW_OK) {
        sinew_bulk_release(*bulk);
        *bulk = NULL;
    }
    return status;
}

/* One without whole triangles stays, for the decoder or the world to refuse. */
static sinew_status take_mesh(sinew_bulk_table *table, Sinew__V1__Piece *piece, sinew_bulk **bulk,
                              sinew_error *error)
{
    sinew_codec codec = {0};
    sinew_mesh_def def = {0};
    sinew_decode_into(&codec, &sinew_wire_mesh, NULL, piece->mesh, &def);
    if (codec.status != SINEW_OK || def.triangle_count == 0) {
        return SINEW_OK;
    }
    ProtobufCBinaryData spans[SINEW_BULK_SPANS];
    spans_of(&def, spans);
    piece->mesh = NULL;
    return sinew_fail_within(error, share(table, spans, bulk, error), "level.%s.mesh",
                             sinew_or_empty(piece->name));
}

sinew_status sinew_bulk_take(sinew_bulk_table *table, Sinew__V1__Command *put, sinew_bulk **bulk,
                             sinew_error *error)
{
    *bulk = NULL;
    if (put->kind_case == SINEW__V1__COMMAND__KIND_PUT_CLIP && put->put_clip->data.len > 0) {
        ProtobufCBinaryData spans[SINEW_BULK_SPANS] = {put->put_clip->data};
        put->put_clip->has_data = false;
        put->put_clip->data = (ProtobufCBinaryData){0};
        return share(table, spans, bulk, error);
    }
    return put->kind_case == SINEW__V1__COMMAND__KIND_PUT_PIECE
               ? take_mesh(table, put->put_piece, bulk, error)
               : SINEW_OK;
}

bool sinew_bulk_store(const sinew_bulk *bulk, sinew_bytes *stored)
{
    uint8_t head[HEAD_BYTES];
    sinew_store_word(head, (uint32_t)bulk->spans[1].len);
    return sinew_bytes_reserve(stored, sizeof head + sinew_bulk_size(bulk)) &&
           sinew_bytes_append(stored, head, sizeof head) &&
           sinew_bytes_append(stored, bulk->spans[0].data, bulk->spans[0].len) &&
           sinew_bytes_append(stored, bulk->spans[1].data, bulk->spans[1].len);
}

sinew_status sinew_bulk_load(sinew_bulk_table *table, ProtobufCBinaryData stored, sinew_bulk **bulk,
                             sinew_error *error)
{
    *bulk = NULL;
    size_t second = stored.len > HEAD_BYTES ? sinew_load_word(stored.data) : 0;
    if (stored.len <= HEAD_BYTES || second >= stored.len - HEAD_BYTES ||
        (second > 0 && (second % TRIPLE_BYTES != 0 || stored.len % TRIPLE_BYTES != HEAD_BYTES))) {
        return sinew_fail(error, SINEW_INVALID, NULL, "a clip or a mesh of it is cut short");
    }
    size_t first = stored.len - HEAD_BYTES - second;
    ProtobufCBinaryData spans[] = {{first, stored.data + HEAD_BYTES},
                                   {second, stored.data + HEAD_BYTES + first}};
    return share(table, spans, bulk, error);
}

/* ---- Lists ---- */

bool sinew_bulk_list_add(sinew_bulk_list *list, sinew_bulk *bulk)
{
    bool has_room =
        sinew_reserve(NULL, &list->items, &list->capacity, list->count + 1, sizeof *list->items);
    if (has_room) {
        list->items[list->count++] = sinew_bulk_hold(bulk);
    }
    return has_room;
}

void sinew_bulk_list_free(sinew_bulk_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        sinew_bulk_release(list->items[i]);
    }
    sinew_release(NULL, list->items, list->capacity, sizeof *list->items);
    *list = (sinew_bulk_list){0};
}
