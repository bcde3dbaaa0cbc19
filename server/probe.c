#include "probe.h"

#include <errno.h>
#include <glob.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>
#include <sys/un.h>
#include <unistd.h>

enum { PATIENCE_SECONDS = 3 };

/* ---- Finding the server's flags ---- */

/* The strings of a process's cmdline or environ, ended by NULL. */
typedef struct word_list {
    char text[128 << 10];
    char *items[1024];
} word_list;

static void read_words(const char *process, const char *name, word_list *list)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", process, name);
    FILE *file = fopen(path, "rb");
    size_t size = file ? fread(list->text, 1, sizeof list->text - 1, file) : 0, count = 0;
    if (file) {
        fclose(file);
    }
    list->text[size] = '\0';
    for (size_t at = 0; at < size && count + 1 < SINEW_COUNT(list->items);
         at += strlen(list->text + at) + 1) {
        list->items[count++] = list->text + at;
    }
    list->items[count] = NULL;
}

static bool has_word(const word_list *list, const char *start, const char *rest)
{
    for (char *const *word = list->items; *word; word++) {
        if (strncmp(*word, start, strlen(start)) == 0 && strcmp(*word + strlen(start), rest) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_server(const char *process, const char *listen, word_list *list)
{
    read_words(process, "comm", list);
    if (!has_word(list, "sinewd\n", "")) {
        return false;
    }
    read_words(process, "environ", list);
    if (!has_word(list, "SINEW_LISTEN=", listen)) {
        return false;
    }
    read_words(process, "cmdline", list);
    return list->items[0] && !has_word(list, "--probe", "");
}

char *const *sinew_probe_arguments(char *const *arguments)
{
    static word_list list;
    const char *listen = getenv("SINEW_LISTEN");
    glob_t processes;
    if (!listen || !arguments[0] || strcmp(arguments[0], "--probe") != 0 || arguments[1] ||
        glob("/proc/[0-9]*", 0, NULL, &processes) != 0) {
        return arguments;
    }
    size_t count = 0, found = 0;
    for (size_t i = 0; i < processes.gl_pathc; i++) {
        if (is_server(processes.gl_pathv[i], listen, &list)) {
            count++;
            found = i;
        }
    }
    bool is_found = count == 1 && is_server(processes.gl_pathv[found], listen, &list);
    globfree(&processes);
    list.items[0] = arguments[0];
    return is_found ? list.items : arguments;
}

/* ---- Asking it ---- */

static const sinew_url *find_health_port(const sinew_config *config)
{
    const sinew_addresses *ports = config->admin.count > 0 ? &config->admin : &config->public;
    for (const sinew_url *url = ports->items; url < ports->items + ports->count; url++) {
        if (sinew_scheme_is_web(url->scheme) && !sinew_scheme_is_secure(url->scheme)) {
            return url;
        }
    }
    return NULL;
}

/* Returns what is wrong, or NULL. */
static const char *exchange_request(int handle, bool asks)
{
    static const char request[] = "GET /healthz HTTP/1.0\r\n\r\n", good[] = "HTTP/1.1 200";
    char response[sizeof good - 1];
    if (!asks) {
        return NULL;
    }
    if (send(handle, request, strlen(request), 0) < 0 ||
        recv(handle, response, sizeof response, MSG_WAITALL) != sizeof response) {
        return "it does not answer";
    }
    return memcmp(response, good, sizeof response) == 0 ? NULL
                                                        : "/healthz says that it is not well";
}

static const char *try_address(const struct sockaddr *address, socklen_t size, bool asks)
{
    int handle = socket(address->sa_family, SOCK_STREAM, 0);
    if (handle < 0) {
        return strerror(errno);
    }
    struct timeval patience = {PATIENCE_SECONDS};
    setsockopt(handle, SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    setsockopt(handle, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const char *fault =
        connect(handle, address, size) == 0 ? exchange_request(handle, asks) : strerror(errno);
    close(handle);
    return fault;
}

static const char *try_host(const sinew_url *url, bool asks)
{
    char port[8];
    snprintf(port, sizeof port, "%u", url->port);
    const char *host = strcmp(url->host, "0.0.0.0") == 0 ? "127.0.0.1"
                       : strcmp(url->host, "::") == 0    ? "::1"
                                                         : url->host;
    struct addrinfo *found;
    int code = getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (code != 0) {
        return gai_strerror(code);
    }
    const char *fault = "it has no address";
    for (const struct addrinfo *entry = found; entry && fault; entry = entry->ai_next) {
        fault = try_address(entry->ai_addr, entry->ai_addrlen, asks);
    }
    freeaddrinfo(found);
    return fault;
}

sinew_status sinew_probe_server(const sinew_config *config, sinew_error *error)
{
    const sinew_url *health = find_health_port(config);
    const sinew_url *url = health ? health : sinew_config_first_stream(config);
    struct sockaddr_un local = {.sun_family = AF_UNIX};
    memcpy(local.sun_path, url->path, SINEW_MAX_SOCKET_PATH);
    const char *fault = url->scheme == SINEW_SCHEME_UNIX
                            ? try_address((struct sockaddr *)&local, sizeof local, false)
                            : try_host(url, health != NULL);
    char name[SINEW_URL_SIZE];
    sinew_url_format(url, name);
    return fault ? sinew_fail(error, SINEW_IO, NULL, "%s is not healthy: %s", name, fault)
                 : SINEW_OK;
}
