/* libsinew-client: a world on a server. It sends the core's own commands, and gets back the bits
 * and the refusals that a local world would give.
 *
 * It starts no thread and touches no signal handler. One thread at a time may use a client. Only
 * the calls under "Waiting", and sinew_client_receive() when it is told to, ever block. */
#ifndef SINEW_CLIENT_H
#define SINEW_CLIENT_H

#include <sinew/command.h>
#include <sinew/gizmo.h>
#include <sinew/settings.h>

#if defined(_WIN32) && !defined(SINEW_BUILDING_CLIENT)
#define SINEW_CLIENT_API
#else
#define SINEW_CLIENT_API SINEW_EXPORT
#endif

SINEW_BEGIN_DECLARATIONS

/* Where sinewd listens unless it is told otherwise. */
#define SINEW_DEFAULT_URL "tcp://127.0.0.1:7400"

typedef struct sinew_client sinew_client;

typedef struct sinew_client_def {
    size_t size;
    const char *url;    /* "tcp://HOST:PORT" or "unix://PATH". NULL: SINEW_DEFAULT_URL. */
    const char *room;   /* Joins or makes it. NULL or empty: a private room. */
    uint32_t tick_rate; /* Ticks a second. 0: the room's own, or 60 for a new room. */
    double timeout;     /* Seconds that each call under "Waiting" may take. 0: thirty. */
    size_t max_queued;  /* Bytes of requests that may wait to be written. 0: 8 MiB. */
    sinew_allocator allocator;
} sinew_client_def;

/* ---- Requests ---- */

/* What to send back of each character. By default: every bone, in local space. */
typedef struct sinew_view {
    size_t size;
    sinew_space space;        /* Skeleton-space transforms drop any shear. */
    const char *const *bones; /* Only these, in this order: names or humanoid roles. */
    size_t bone_count;
    bool no_bones; /* None at all: only the tick, the root and the notices. */
    bool hash;     /* Also sinew_character_hash(). */
} sinew_view;

/* Each names the members of sinew_request that it reads, then those of sinew_reply that it sets. */
typedef enum sinew_request_kind {
    SINEW_REQUEST_COMMAND = 1,  /* command, and view for a step. A spawn may give id 0, and gets
                                 * character; a step gets outputs and verdicts. */
    SINEW_REQUEST_POSES = 2,    /* characters, view. Gets outputs, without stepping. */
    SINEW_REQUEST_QUERY = 3,    /* query. Gets one verdict, and deals no hit. */
    SINEW_REQUEST_BONE = 4,     /* character, bone. Gets placement. */
    SINEW_REQUEST_GET = 5,      /* character, modifier, path. Gets value. */
    SINEW_REQUEST_STACK = 6,    /* character. Gets stack. */
    SINEW_REQUEST_GIZMOS = 7,   /* character, modifier. Gets gizmos. */
    SINEW_REQUEST_DESCRIBE = 8, /* Gets types and common_rows. */
    SINEW_REQUEST_PING = 9,     /* Gets room_time. */
} sinew_request_kind;

typedef struct sinew_request {
    size_t size;
    sinew_request_kind kind;
    sinew_character_id character;
    const sinew_command *command;
    const sinew_view *view;
    const sinew_query *query;
    const sinew_character_id *characters;
    size_t character_count;
    const char *bone;     /* A name or a humanoid role. */
    const char *modifier; /* For a get, NULL if path names a variable. */
    const char *path;
} sinew_request;

/* Begins an initialiser: {SINEW_REQUEST(COMMAND), .command = &command}. */
#define SINEW_REQUEST(name) .size = sizeof(sinew_request), .kind = SINEW_REQUEST_##name

/* ---- Replies ---- */

typedef struct sinew_stack_entry {
    const char *name;
    const char *type;
} sinew_stack_entry;

/* A modifier type that the server has. The library may add members at the end. */
typedef struct sinew_type_info {
    const char *name;
    const char *meaning;
    const char *example; /* Empty for none. */
    const sinew_row_info *const *rows;
    size_t row_count;
} sinew_type_info;

/* The answer to one request. It and all that it points to belong to the client, and are good until
 * that next receives, waits or closes. The library may add members at the end. */
typedef struct sinew_reply {
    sinew_request_kind kind;
    uint64_t sequence;
    sinew_error error; /* A status other than SINEW_OK is a refusal: nothing has changed, and
                        * nothing below is set. */

    sinew_character_id character;

    /* One for each frame or character, in the request's order, with the bones that its view asked
     * for. Check bone_count before indexing the bones of a server that you do not trust. */
    const sinew_output *const *outputs;
    const uint64_t *hashes; /* Beside outputs; zeros unless the view asked. */
    size_t output_count;

    const sinew_verdict *verdicts; /* One for each shot. */
    size_t verdict_count;

    sinew_placement placement;
    sinew_value value;
    const sinew_stack_entry *stack;
    size_t modifier_count;
    const sinew_gizmo *const *gizmos;
    size_t gizmo_count;
    const sinew_type_info *const *types;
    size_t type_count;
    const sinew_row_info *const *common_rows;
    size_t common_row_count;
    double room_time; /* Seconds since the room began, by the server's clock. */
} sinew_reply;

/* What the server said on joining. The library may add members at the end. */
typedef struct sinew_welcome {
    const char *server_version;
    const char *room; /* Empty for a private room. */
    uint32_t tick_rate;
    size_t max_message_bytes; /* Of any request but a step, which the library splits. */
    size_t max_batch_bytes;   /* Of a whole step, and of a whole reply. */
    size_t max_characters;    /* In the room. */
} sinew_welcome;

/* ---- Without waiting ---- */

/* Starts to connect; requests may be sent at once. def may be NULL. Looking a name up can block, so
 * the host must be an address or "localhost": other names need sinew_client_connect(). */
SINEW_CLIENT_API sinew_status sinew_client_open(const sinew_client_def *def, sinew_client **client,
                                                sinew_error *error);

/* Hangs up, which despawns its characters. Requests that have no reply yet may or may not have been
 * applied. client may be NULL. */
SINEW_CLIENT_API void sinew_client_close(sinew_client *client);

/* Copies a request into the queue, and writes what the socket takes. Each gets one reply, in order.
 * sequence, if given, gets its number: 1, 2, 3 and so on.
 *
 * On failure nothing is queued. SINEW_LIMIT with the field "max_queued" means that the queue is
 * full: receive, then try again. An empty queue takes a request of any size that the server does.
 */
SINEW_CLIENT_API sinew_status sinew_client_send(sinew_client *client, const sinew_request *request,
                                                uint64_t *sequence, sinew_error *error);

/* Writes and reads what it can, and gives the next reply, which may be a refusal. It waits up to
 * seconds for one; 0 never blocks. SINEW_TIMEOUT means that there is none yet. Any other failure
 * has ended the connection, and every later call repeats it.
 *
 * Call it until it fails: once a frame, or whenever the socket below is ready. */
SINEW_CLIENT_API sinew_status sinew_client_receive(sinew_client *client, double seconds,
                                                   const sinew_reply **reply, sinew_error *error);

enum { SINEW_POLL_READ = 1, SINEW_POLL_WRITE = 2 };

/* For the host's own poll: a file descriptor or a Winsock SOCKET, and the SINEW_POLL_ bits to wait
 * for. Both can change with any call, so ask before each wait. -1 once the connection has ended. */
SINEW_CLIENT_API intptr_t sinew_client_socket(const sinew_client *client, unsigned *events);

/* NULL until the server has let it in. Good until the client closes. */
SINEW_CLIENT_API const sinew_welcome *sinew_client_welcome(const sinew_client *client);

/* ---- Waiting ----
 *
 * Each of these blocks for at most the client's timeout, and returns a refusal as its own status
 * and error. reply may be NULL. Replies to other requests, and one that comes too late, are kept
 * for sinew_client_receive(); the socket will not signal them. */

/* Opens a client and waits to be let in. The timeout does not cover the system's name lookup. */
SINEW_CLIENT_API sinew_status sinew_client_connect(const sinew_client_def *def,
                                                   sinew_client **client, sinew_error *error);

/* Sends a request and waits for its reply. */
SINEW_CLIENT_API sinew_status sinew_client_call(sinew_client *client, const sinew_request *request,
                                                const sinew_reply **reply, sinew_error *error);

/* Shorthands for that, named as the world's are. */
SINEW_CLIENT_API sinew_status sinew_client_apply(sinew_client *client, const sinew_command *command,
                                                 const sinew_reply **reply, sinew_error *error);
SINEW_CLIENT_API sinew_status sinew_client_spawn(sinew_client *client, const char *profile,
                                                 sinew_character_id *character, sinew_error *error);
SINEW_CLIENT_API sinew_status sinew_client_step(sinew_client *client, const sinew_frame *frames,
                                                size_t count, const sinew_reply **reply,
                                                sinew_error *error);

SINEW_END_DECLARATIONS

#endif
