#include "process/config.h"

#include "support/text.h"

#include <uv.h>

#include <math.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#define DEFAULT_TCP "tcp://127.0.0.1:7400"
#define DEFAULT_WS "ws://127.0.0.1:7401"

enum { MEANING_COLUMN = 32, MOST_LIMITS = 64 };

/* The options as they are given, where that is not how they are kept. */
typedef struct form {
    sinew_words listen, admin_listen, advertise;
    const char *redis;
    int64_t threads;
    const char *log_format, *log_level;
    struct {
        char name[32], meaning[128];
        int64_t integer;
        double number;
    } limits[MOST_LIMITS];

    sinew_option options[SINEW_MAX_OPTIONS];
    size_t first_limit;
} form;

/* ---- The table ---- */

static size_t list_options(form *given, sinew_config *config)
{
    const sinew_option options[] = {
        {"--listen", "URL",
         "tcp://, tls://, ws:// or wss://HOST:PORT, or unix://PATH.\n"
         "With udp://HOST:PORT as well, clients may ask for datagrams.\n"
         "Port 0 picks a free one. A ws or wss port also answers HTTP.\n"
         "Repeatable (" DEFAULT_TCP " and " DEFAULT_WS ").",
         .texts = &given->listen},
        {"--admin-listen", "URL",
         "Keeps /healthz, /readyz and /metrics to this http:// or\nhttps:// address. Repeatable.",
         .texts = &given->admin_listen},
        {"--allow-origin", "ORIGIN",
         "Lets in pages from https://game.example, say, as well as the\n"
         "server's own; * lets in any. Repeatable.",
         .texts = &config->origins},
        {"--allow-host", "NAME",
         "Without a key, answers HTTP under this host name too, besides\n"
         "localhost, addresses and its own. Repeatable.",
         .texts = &config->hosts},
        {"--assets", "DIR", "Serves its files, such as models, at /assets/ to anyone.",
         .text = &config->assets},
        {"--asset-origin", "ORIGIN",
         "Lets the viewer load models from https://cdn.example, say, as\n"
         "well as from the server; * allows any. Repeatable.",
         .texts = &config->asset_origins},
        {"--viewer", "DIR", "The viewer's files (those built or installed with sinewd).",
         .text = &config->viewer},
        {"--tls-cert-file", "FILE", "The certificate and its chain, in PEM.",
         .text = &config->certificate_file},
        {"--tls-key-file", "FILE", "Its key, in PEM.", .text = &config->certificate_key_file},
        {"--secret-file", "FILE", "Takes HS256 tokens signed with this secret. Repeatable.",
         .texts = &config->secret_files},
        {"--public-key-file", "FILE",
         "Takes EdDSA, ES256 or RS256 tokens for these keys. Repeatable.",
         .texts = &config->public_key_files},
        {"--audience", "NAME", "Takes only tokens with this \"aud\".", .text = &config->audience},
        {"--allow-anonymous", NULL,
         "Listens beyond loopback without a key: anyone may then do\nanything in any room.",
         .flag = &config->allows_anonymous},
        {"--redis", "URL",
         "Shares rooms with the other servers that use this Redis:\n"
         "redis[s]://[[USER]:PASSWORD@]HOST[:PORT][/DATABASE].",
         .text = &given->redis},
        {"--redis-password-file", "FILE", "Holds its password.",
         .text = &config->cluster.password_file},
        {"--redis-ca-file", "FILE", "Whom rediss:// trusts, in PEM (the system's authorities).",
         .text = &config->cluster.authority_file},
        {"--redis-cert-file", "FILE", "The certificate that it shows to rediss://, in PEM.",
         .text = &config->cluster.certificate_file},
        {"--redis-key-file", "FILE", "Its key, in PEM.",
         .text = &config->cluster.certificate_key_file},
        {"--advertise", "URL",
         "Where clients reach this very server, when another redirects\nthem. Repeatable, for each "
         "kind of address. A udp:// one says\nwhere to send datagrams, and needs no --redis.",
         .texts = &given->advertise},
        {"--lease-seconds", "S", "A dead server's rooms are free after this (3).",
         .number = &config->cluster.lease_seconds, .min = 0.5, .max = 3600},
        {"--keep-seconds", "S", "Redis then keeps them so long for someone to come (60).",
         .number = &config->cluster.keep_seconds, .max = 86400},
        {"--threads", "N", "Threads for rooms (the processors that it may use).",
         .integer = &given->threads, .min = 1, .max = SINEW_MAX_THREADS},
        {"--plugin", "FILE", "Loads the modifier types of a shared library. Repeatable.",
         .texts = &config->plugins},
        {"--simd", "NAME",
         "scalar, sse2, avx2, avx512 or neon; all give the same bits\n(the best).",
         .text = &config->simd},
        {"--record", "DIR", "Writes each room's inputs to a file, for \"sinew replay\".",
         .text = &config->recordings},
        {"--log-format", "text|json", "Of the lines on stderr (text).", .text = &given->log_format,
         .choices = "text json"},
        {"--log-level", "LEVEL", "debug, info, warning or error (info).", .text = &given->log_level,
         .choices = SINEW_LOG_LEVELS},
        {"--log-rate", "N", "The most lines a second of each level (50).",
         .number = &config->log.rate, .min = 1, .max = 1e6},
        {"--drain-seconds", "S", "After SIGTERM, serves so long while not ready (0).",
         .number = &config->drain_seconds, .max = 86400},
        {"--stop-seconds", "S", "Then hands rooms over or ends them, and exits within this (5).",
         .number = &config->stop_seconds, .min = 0.1, .max = 86400},
        {"--probe", NULL, "Asks the sinewd with these settings whether it is healthy.",
         .flag = &config->probes},
    };
    memcpy(given->options, options, sizeof options);
    return SINEW_COUNT(options);
}

static void describe_limit(const sinew_limit *limit, char *text, size_t size)
{
    static const char *const endings[] = {"", "K", "M", "G"};
    double usual = limit->usual;
    size_t power = 0;
    for (; limit->unit == SINEW_UNIT_BYTES && power < 3 && usual >= 1024; power++) {
        usual /= 1024;
    }
    if (limit->offset == offsetof(sinew_limits, server_bytes)) {
        snprintf(text, size, "%s (3/4 of what it may use).", limit->meaning);
    } else {
        snprintf(text, size, "%s (%.15g%s).", limit->meaning, usual, endings[power]);
    }
}

static void list_limits(form *given, const sinew_limits *limits)
{
    static const char *const placeholders[] = {"N", "SIZE", "S", "N"};
    for (size_t i = 0; sinew_limit_table[i].name; i++) {
        const sinew_limit *limit = &sinew_limit_table[i];
        char *name = given->limits[i].name;
        snprintf(name, sizeof given->limits[i].name, "--%s", limit->name);
        for (char *gap = strchr(name, '_'); gap; gap = strchr(gap, '_')) {
            *gap = '-';
        }
        describe_limit(limit, given->limits[i].meaning, sizeof given->limits[i].meaning);
        given->limits[i].number = sinew_limit_get(limits, limit);
        given->limits[i].integer = (int64_t)given->limits[i].number;
        bool is_whole = limit->unit <= SINEW_UNIT_BYTES;
        given->options[given->first_limit + i] = (sinew_option){
            name,
            placeholders[limit->unit],
            given->limits[i].meaning,
            .number = is_whole ? NULL : &given->limits[i].number,
            .integer = is_whole ? &given->limits[i].integer : NULL,
            .min = limit->least,
            .max = limit->most,
            .is_size = limit->unit == SINEW_UNIT_BYTES,
        };
    }
}

static void print_help(const form *given)
{
    puts(
        "Usage: sinewd [OPTIONS]\n\n"
        "Holds characters' modifier stacks: clients stream poses in, and get modified poses back.\n"
        "SIGHUP reloads keys and certificates; SIGINT and SIGTERM stop it.\n"
        "Each option is also a variable: --log-format is SINEW_LOG_FORMAT. Commas part a list.\n");
    for (size_t i = 0; given->options[i].name; i++) {
        if (i == given->first_limit) {
            puts("\nLimits, where a SIZE is in bytes, or ends in K, M or G:\n");
        }
        sinew_option_print(&given->options[i], MEANING_COLUMN, stdout);
    }
    puts("\nExample:\n"
         "  sinewd --listen tcp://0.0.0.0:7400 --listen ws://0.0.0.0:7401 --secret-file secret\n\n"
         "Exit status: 0 after a signal; 1 if it could not start or stop; 2 for wrong usage.");
}

/* ---- What the options must be together ---- */

static sinew_status read_addresses(const sinew_words *given, const char *option,
                                   const sinew_config *config, sinew_addresses *addresses,
                                   sinew_error *error)
{
    for (; addresses->count < given->count; addresses->count++) {
        const char *text = given->items[addresses->count];
        sinew_url *url = &addresses->items[addresses->count];
        if (sinew_url_parse(text, url, error) != SINEW_OK) {
            return sinew_fail(error, SINEW_INVALID, option, "%s", error->message);
        }
        bool is_web = sinew_scheme_is_web(url->scheme);
        const char *fault = addresses == &config->admin && !is_web ? "must be http:// or https://"
                            : is_web && url->path[0]               ? "must have no path"
                            : sinew_scheme_is_secure(url->scheme) && !config->certificate_file
                                ? "needs --tls-cert-file and --tls-key-file"
                                : NULL;
        if (fault) {
            return sinew_fail(error, SINEW_INVALID, option, "\"%s\" %s", text, fault);
        }
    }
    return SINEW_OK;
}

static sinew_status check_origins(const sinew_words *origins, sinew_error *error)
{
    for (size_t i = 0; i < origins->count; i++) {
        const char *origin = origins->items[i], *host = strstr(origin, "://");
        if (host ? strpbrk(host + strlen("://"), "/*") != NULL : strcmp(origin, "*") != 0) {
            return sinew_fail(error, SINEW_INVALID, "--allow-origin",
                              "\"%s\" must be * alone, or like https://game.example:8443 with no "
                              "slash after it",
                              origin);
        }
    }
    return SINEW_OK;
}

static sinew_status check_hosts(const sinew_words *hosts, sinew_error *error)
{
    for (size_t i = 0; i < hosts->count; i++) {
        if (strpbrk(hosts->items[i], ":/* ")) {
            return sinew_fail(
                error, SINEW_INVALID, "--allow-host",
                "\"%s\" must be a whole name like sinew.example, with no scheme or port",
                hosts->items[i]);
        }
    }
    return SINEW_OK;
}

static size_t count_udp(const sinew_addresses *addresses)
{
    size_t count = 0;
    for (size_t i = 0; i < addresses->count; i++) {
        count += addresses->items[i].scheme == SINEW_SCHEME_UDP;
    }
    return count;
}

const sinew_url *sinew_config_first_stream(const sinew_config *config)
{
    const sinew_url *url = config->public.items, *end = url + config->public.count;
    while (url < end && url->scheme == SINEW_SCHEME_UDP) {
        url++;
    }
    return url < end ? url : NULL;
}

/* Returns what is wrong with it, or NULL. */
static const char *advertise(const sinew_url *url, size_t *streams, sinew_config *config)
{
    if (url->port == 0 || strcmp(url->host, "0.0.0.0") == 0 || strcmp(url->host, "::") == 0) {
        return "must have a host and a port that clients can connect to";
    }
    if (url->scheme == SINEW_SCHEME_UDP) {
        bool is_second = config->advertised_udp.port != 0;
        config->advertised_udp = *url;
        return is_second ? "is a second udp:// address; give one name that has both"
               : count_udp(&config->public) == 0 ? "needs --listen udp://HOST:PORT"
                                                 : NULL;
    }
    if (++*streams <= SINEW_MOST_ADVERTISED) {
        char *end = config->cluster.addresses + strlen(config->cluster.addresses);
        *end = ' ';
        sinew_url_format(url, end + (*streams > 1));
    }
    return NULL;
}

/* streams counts those that are not UDP. */
static sinew_status read_advertised(const sinew_words *given, sinew_config *config, size_t *streams,
                                    sinew_error *error)
{
    for (size_t i = 0; i < given->count; i++) {
        sinew_url url;
        if (sinew_url_parse(given->items[i], &url, error) != SINEW_OK) {
            return sinew_fail(error, SINEW_INVALID, "--advertise", "%s", error->message);
        }
        const char *fault = advertise(&url, streams, config);
        if (fault) {
            return sinew_fail(error, SINEW_INVALID, "--advertise", "\"%s\" %s", given->items[i],
                              fault);
        }
    }
    return SINEW_OK;
}

static sinew_status read_cluster(const form *given, sinew_config *config, sinew_error *error)
{
    sinew_cluster_config *cluster = &config->cluster;
    bool has_tls_files =
        cluster->authority_file || cluster->certificate_file || cluster->certificate_key_file;
    cluster->is_on = given->redis != NULL;
    size_t advertised = 0;
    if (read_advertised(&given->advertise, config, &advertised, error) != SINEW_OK) {
        return error->status;
    }
    if (!cluster->is_on) {
        return advertised == 0 && !cluster->password_file && !has_tls_files
                   ? SINEW_OK
                   : sinew_fail(error, SINEW_INVALID, NULL,
                                "--advertise and the --redis-...-file options need --redis");
    }
    if (sinew_redis_url_parse(given->redis, &cluster->redis, error) != SINEW_OK) {
        return sinew_fail(error, SINEW_INVALID, "--redis", "%s", error->message);
    }
    const char *conflict =
        *cluster->redis.password && cluster->password_file
            ? "--redis has a password, and so has --redis-password-file; give one or the other"
        : has_tls_files && cluster->redis.address.scheme != SINEW_SCHEME_TLS
            ? "--redis-ca-file, --redis-cert-file and --redis-key-file are for rediss://"
        : !cluster->certificate_file != !cluster->certificate_key_file
            ? "--redis-cert-file and --redis-key-file need each other"
        : config->limits.grace_seconds <= cluster->lease_seconds
            ? "--grace-seconds must be over --lease-seconds, or clients would give up before their "
              "room is free"
            : NULL;
    if (conflict) {
        return sinew_fail(error, SINEW_INVALID, NULL, "%s", conflict);
    }
    return advertised > 0 && advertised <= SINEW_MOST_ADVERTISED
               ? SINEW_OK
               : sinew_fail(error, SINEW_INVALID, NULL,
                            "--redis needs 1 to %d of --advertise, besides any udp:// one",
                            SINEW_MOST_ADVERTISED);
}

/* They go into a header and into JSON as they are. */
static sinew_status check_asset_origins(const sinew_words *origins, sinew_error *error)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyz0123456789.-:";
    size_t total = 0;
    for (size_t i = 0; i < origins->count; i++) {
        const char *origin = origins->items[i];
        size_t scheme = strncmp(origin, "https://", strlen("https://")) == 0 ? strlen("https://")
                        : strncmp(origin, "http://", strlen("http://")) == 0 ? strlen("http://")
                                                                             : 0;
        size_t host = strspn(origin + scheme, plain);
        if (strcmp(origin, "*") != 0 && (scheme == 0 || host == 0 || origin[scheme + host])) {
            return sinew_fail(error, SINEW_INVALID, "--asset-origin",
                              "\"%s\" must be * alone, or like https://cdn.example:8443 in lower "
                              "case with no slash after it",
                              origin);
        }
        total += strlen(origin) + 1;
    }
    return total < SINEW_ASSET_ORIGINS_SIZE
               ? SINEW_OK
               : sinew_fail(error, SINEW_INVALID, "--asset-origin",
                            "they must be under %d bytes in all", SINEW_ASSET_ORIGINS_SIZE);
}

static bool is_folder(const char *path)
{
    struct stat facts;
    return stat(path, &facts) == 0 && S_ISDIR(facts.st_mode);
}

/* An installation may have been moved. In a build folder the viewer may be built later. */
static const char *find_viewer(sinew_config *config)
{
    char program[sizeof config->found_viewer / 2], *found = config->found_viewer;
    size_t size = sizeof program;
    char *slash = uv_exepath(program, &size) == 0 ? strrchr(program, '/') : NULL;
    if (!slash) {
        return SINEW_INSTALLED_VIEWER;
    }
    *slash = '\0';
    snprintf(found, sizeof config->found_viewer, "%s/../share/sinew/viewer", program);
    if (is_folder(found)) {
        return found;
    }
    snprintf(found, sizeof config->found_viewer, "%s/viewer", program);
    return is_folder(found) || !is_folder(SINEW_INSTALLED_VIEWER) ? found : SINEW_INSTALLED_VIEWER;
}

static sinew_status complete_pages(sinew_config *config, sinew_error *error)
{
    const char *const options[] = {"--assets", "--viewer"};
    const char *const folders[] = {config->assets, config->viewer};
    for (size_t i = 0; i < SINEW_COUNT(folders); i++) {
        if (folders[i] && !is_folder(folders[i])) {
            return sinew_fail(error, SINEW_INVALID, options[i], "\"%s\" is no folder", folders[i]);
        }
    }
    config->viewer = config->viewer ? config->viewer : find_viewer(config);
    return check_asset_origins(&config->asset_origins, error);
}

static const char *conflict_in(const sinew_config *config)
{
    bool has_keys = sinew_config_has_keys(config);
    if (!config->certificate_file != !config->certificate_key_file) {
        return "--tls-cert-file and --tls-key-file need each other";
    }
    if (config->allows_anonymous && has_keys) {
        return "--allow-anonymous would make the keys pointless; give one or the other";
    }
    return config->audience && !has_keys ? "--audience needs --secret-file or --public-key-file"
                                         : NULL;
}

/* Some descriptors are kept for newcomers, so that a full server can still say that it is. */
static void share_descriptors(sinew_config *config, size_t descriptors)
{
    const double per_loop = 4, per_address = 2, others = 12, most_pending = 1024, per_download = 2;
    double left = (double)descriptors - others - per_loop * (double)config->threads -
                  per_address * (double)(config->public.count + config->admin.count) -
                  per_address * (double)(count_udp(&config->public) * config->threads);
    double pending = fmin(fmax(floor(left / 8), 4), most_pending);
    config->pending = (size_t)pending;
    config->downloads = (size_t)fmax(floor(pending / 4), 4);
    left -= per_download * (double)config->downloads;
    config->limits.server_connections =
        (size_t)fmin((double)config->limits.server_connections, fmax(left - pending, 1));
}

static sinew_status complete(sinew_config *config, form *given, sinew_error *error)
{
    for (size_t i = 0; sinew_limit_table[i].name; i++) {
        const sinew_option *option = &given->options[given->first_limit + i];
        sinew_limit_set(&config->limits, &sinew_limit_table[i],
                        option->integer ? (double)*option->integer : *option->number);
    }
    config->threads = (size_t)given->threads;
    config->log.is_json = strcmp(given->log_format, "json") == 0;
    config->log.least = (sinew_log_level)sinew_words_find(SINEW_LOG_LEVELS, given->log_level);
    if (given->listen.count == 0) {
        given->listen = (sinew_words){{DEFAULT_TCP, DEFAULT_WS}, 2};
    }
    if (conflict_in(config)) {
        return sinew_fail(error, SINEW_INVALID, NULL, "%s", conflict_in(config));
    }
    sinew_status status =
        read_addresses(&given->listen, "--listen", config, &config->public, error);
    if (status == SINEW_OK && !sinew_config_first_stream(config)) {
        status = sinew_fail(error, SINEW_INVALID, "--listen",
                            "datagrams go beside a stream, so give a tcp, tls, ws, wss or unix "
                            "address too");
    }
    if (status == SINEW_OK) {
        status =
            read_addresses(&given->admin_listen, "--admin-listen", config, &config->admin, error);
    }
    status = status == SINEW_OK ? read_cluster(given, config, error) : status;
    status = status == SINEW_OK ? complete_pages(config, error) : status;
    status = status == SINEW_OK ? check_hosts(&config->hosts, error) : status;
    return status == SINEW_OK ? check_origins(&config->origins, error) : status;
}

sinew_parse_result sinew_config_read(sinew_config *config, char *const *arguments,
                                     sinew_machine machine, sinew_error *error)
{
    *config = (sinew_config){.cluster = {.lease_seconds = 3, .keep_seconds = 60},
                             .log = {.rate = 50},
                             .stop_seconds = 5};
    config->limits = sinew_default_limits();
    config->limits.server_bytes =
        (size_t)fmin((double)config->limits.server_bytes, 0.75 * machine.bytes);
    form given = {.threads = (int64_t)fmin((double)machine.processors, SINEW_MAX_THREADS),
                  .log_format = "text",
                  .log_level = "info"};
    given.first_limit = list_options(&given, config);
    list_limits(&given, &config->limits);
    for (sinew_option *option = given.options; option->name; option++) {
        option->has_variable = true;
    }
    sinew_parse_result parsed = sinew_options_parse(given.options, arguments, error);
    if (parsed == SINEW_PARSED_HELP) {
        print_help(&given);
    }
    if (parsed == SINEW_PARSED_RUN && complete(config, &given, error) != SINEW_OK) {
        return SINEW_PARSED_BAD_USAGE;
    }
    share_descriptors(config, machine.descriptors);
    return parsed;
}

static bool is_name(const char *own, const char *name, size_t length)
{
    return strlen(own) == length && strncasecmp(own, name, length) == 0;
}

bool sinew_config_names_host(const sinew_config *config, const char *name, size_t length)
{
    bool is_named = false;
    for (size_t i = 0; i < SINEW_MAX_WORDS; i++) {
        is_named |= i < config->hosts.count && is_name(config->hosts.items[i], name, length);
        is_named |= i < config->public.count && is_name(config->public.items[i].host, name, length);
        is_named |= i < config->admin.count && is_name(config->admin.items[i].host, name, length);
    }
    char word[SINEW_URL_SIZE];
    for (int i = 0; sinew_words_get(config->cluster.addresses, i, word, sizeof word); i++) {
        sinew_url url;
        is_named |=
            sinew_url_parse(word, &url, NULL) == SINEW_OK && is_name(url.host, name, length);
    }
    return is_named;
}
