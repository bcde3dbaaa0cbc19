#include "gateway/pages.h"

#include <string.h>

static const char no_such_file[] = "this port has no such page\n";
static const char no_such_asset[] = "there is no such file in --assets\n";

static const char no_viewer[] =
    "This is sinewd, and it has no viewer to show you.\n\n"
    "The viewer is built apart, with Node. In Sinew's source folder, run\n\n"
    "    ./dev viewer\n\n"
    "and reload this page, or tell sinewd where its files are with --viewer DIR.\n"
    "The container image has it already.\n";

/* Models hold their textures and buffers as blobs or as data, and three.js makes its decoders'
 * workers from blobs. In a cluster, a room may be on any node. */
static void write_viewer_fields(const sinew_config *config, sinew_file_request *file_request)
{
    char origins[SINEW_ASSET_ORIGINS_SIZE] = "";
    for (size_t i = 0; i < config->asset_origins.count; i++) {
        size_t used = strlen(origins);
        snprintf(origins + used, sizeof origins - used, " %s", config->asset_origins.items[i]);
    }
    snprintf(file_request->fields, sizeof file_request->fields,
             "Content-Security-Policy: default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; "
             "worker-src 'self' blob:; style-src 'self'; "
             "img-src 'self' blob: data:%s; connect-src 'self' blob: data:%s%s; base-uri 'none'; "
             "form-action 'none'; frame-ancestors 'none'\r\n"
             "Referrer-Policy: no-referrer\r\n",
             origins, origins, config->cluster.is_on ? " ws: wss:" : "");
}

/* The transcoder of KTX2 textures makes code from text, which the page may not. So it has a worker
 * with a policy of its own, under which it can reach nothing. */
static const char transcoder_path[] = "decoders/ktx2-worker.js";
static const char transcoder_fields[] =
    "Content-Security-Policy: default-src 'none'; script-src blob: 'unsafe-eval'\r\n";

/* An asset is data, whatever it holds. Pages that may open a WebSocket may also read it. */
static void write_asset_fields(const sinew_site *site, const sinew_http_head *request,
                               sinew_file_request *file_request)
{
    const char *origin = request->fields[SINEW_HTTP_ORIGIN];
    bool shares = *origin && sinew_http_allows_origin(site, request);
    snprintf(file_request->fields, sizeof file_request->fields,
             "Content-Security-Policy: default-src 'none'; sandbox\r\nVary: Origin\r\n%s%s%s",
             shares ? "Access-Control-Allow-Origin: " : "", shares ? origin : "",
             shares ? "\r\n" : "");
}

bool sinew_pages_find_file(const sinew_config *config, const sinew_site *site, sinew_page page,
                           const sinew_http_head *request, sinew_file_request *file_request)
{
    bool is_asset = page == SINEW_PAGE_ASSET;
    bool is_home = strcspn(request->target, "?") == strlen("/");
    *file_request = (sinew_file_request){.folder = is_asset ? config->assets : config->viewer,
                                         .if_absent = is_home    ? no_viewer
                                                      : is_asset ? no_such_asset
                                                                 : no_such_file,
                                         .is_head_only = strcmp(request->method, "HEAD") == 0};
    const char *rest = request->target + strlen(is_asset ? SINEW_ASSETS_PATH : "/");
    if (!sinew_file_path_of(is_home ? "index.html" : rest, file_request->path)) {
        return false;
    }
    file_request->type = sinew_file_type_of(file_request->path, !is_asset);
    memcpy(file_request->known_tag, request->fields[SINEW_HTTP_IF_NONE_MATCH],
           sizeof file_request->known_tag);
    if (is_asset) {
        write_asset_fields(site, request, file_request);
    } else if (strcmp(file_request->path, transcoder_path) == 0) {
        memcpy(file_request->fields, transcoder_fields, sizeof transcoder_fields);
    } else {
        write_viewer_fields(config, file_request);
    }
    return true;
}

bool sinew_pages_print_settings(const sinew_config *config, sinew_bytes *text)
{
    bool fits = sinew_bytes_print(text, "{\"asset_origins\": [");
    for (size_t i = 0; fits && i < config->asset_origins.count; i++) {
        fits = sinew_bytes_print(text, "%s\"%s\"", i ? ", " : "", config->asset_origins.items[i]);
    }
    return fits && sinew_bytes_print(text, "]}\n");
}
