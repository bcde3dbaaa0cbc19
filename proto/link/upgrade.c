#include "link/upgrade.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <stdio.h>
#include <string.h>

enum { NONCE_BYTES = 16, KEY_LENGTH = 24 };

static bool prove(const char *key, char proof[SINEW_UPGRADE_PROOF_SIZE])
{
    char text[64];
    unsigned char digest[SHA_DIGEST_LENGTH];
    snprintf(text, sizeof text, "%.24s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    return SHA1((unsigned char *)text, strlen(text), digest) &&
           EVP_EncodeBlock((unsigned char *)proof, digest, sizeof digest) > 0;
}

bool sinew_upgrade_is_asked(const sinew_http_head *request)
{
    return sinew_http_list_has(request->fields[SINEW_HTTP_UPGRADE], "websocket");
}

static bool is_switching(const sinew_http_head *head)
{
    return sinew_upgrade_is_asked(head) &&
           sinew_http_list_has(head->fields[SINEW_HTTP_CONNECTION], "upgrade");
}

bool sinew_upgrade_ask(const sinew_url *url, char proof[SINEW_UPGRADE_PROOF_SIZE],
                       sinew_bytes *output)
{
    unsigned char nonce[NONCE_BYTES];
    char key[KEY_LENGTH + 1], host[SINEW_URL_SIZE];
    sinew_url_format_host(url, host);
    return RAND_bytes(nonce, sizeof nonce) == 1 &&
           EVP_EncodeBlock((unsigned char *)key, nonce, sizeof nonce) > 0 && prove(key, proof) &&
           sinew_bytes_print(output,
                             "GET %s HTTP/1.1\r\n"
                             "Host: %s\r\n"
                             "Connection: Upgrade\r\n"
                             "Upgrade: websocket\r\n"
                             "Sec-WebSocket-Version: 13\r\n"
                             "Sec-WebSocket-Key: %s\r\n\r\n",
                             url->path[0] ? url->path : "/", host, key);
}

sinew_status sinew_upgrade_check_response(const sinew_http_head *response, const char *proof,
                                          sinew_error *error)
{
    if (response->status != 101) {
        return sinew_fail(error, SINEW_IO, NULL, "it refused a WebSocket with HTTP status %u",
                          response->status);
    }
    return is_switching(response) && !strcmp(response->fields[SINEW_HTTP_WEBSOCKET_ACCEPT], proof)
               ? SINEW_OK
               : sinew_fail(error, SINEW_PROTOCOL, NULL, "its WebSocket handshake is wrong");
}

sinew_status sinew_upgrade_check_request(const sinew_http_head *request, sinew_error *error)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *key = request->fields[SINEW_HTTP_WEBSOCKET_KEY];
    if (strcmp(request->method, "GET") != 0 || !request->is_1_1 || !is_switching(request)) {
        return sinew_fail(error, SINEW_PROTOCOL, NULL,
                          "a WebSocket needs GET, HTTP/1.1 and \"Connection: Upgrade\"");
    }
    if (strcmp(request->fields[SINEW_HTTP_WEBSOCKET_VERSION], "13") != 0) {
        return sinew_fail(error, SINEW_UNSUPPORTED, "Sec-WebSocket-Version", "must be 13");
    }
    return strspn(key, digits) == KEY_LENGTH - 2 && strcmp(key + KEY_LENGTH - 2, "==") == 0
               ? SINEW_OK
               : sinew_fail(error, SINEW_PROTOCOL, "Sec-WebSocket-Key",
                            "must be 16 bytes in base64");
}

bool sinew_upgrade_grant(const sinew_http_head *request, sinew_bytes *output)
{
    char proof[SINEW_UPGRADE_PROOF_SIZE];
    return prove(request->fields[SINEW_HTTP_WEBSOCKET_KEY], proof) &&
           sinew_bytes_print(output,
                             "HTTP/1.1 101 Switching Protocols\r\n"
                             "Connection: Upgrade\r\n"
                             "Upgrade: websocket\r\n"
                             "Sec-WebSocket-Accept: %s\r\n\r\n",
                             proof);
}
