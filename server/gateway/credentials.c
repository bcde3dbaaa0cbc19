#include "gateway/credentials.h"

#include "support/crc32.h"

#include <sys/stat.h>
#include <uv.h>

static uint32_t stamp_file(uint32_t stamp, const char *path)
{
    uv_fs_t request;
    if (!path || uv_fs_stat(NULL, &request, path, NULL) < 0) {
        return stamp;
    }
    const uv_stat_t *file = &request.statbuf;
    const uint64_t marks[] = {file->st_ino, file->st_size, (uint64_t)file->st_ctim.tv_sec,
                              (uint64_t)file->st_ctim.tv_nsec};
    return sinew_crc32(stamp, marks, sizeof marks);
}

static uint32_t stamp_files(const sinew_config *config)
{
    uint32_t stamp = stamp_file(0, config->certificate_file);
    for (size_t i = 0; i < SINEW_MAX_WORDS; i++) {
        stamp = stamp_file(stamp, config->secret_files.items[i]);
        stamp = stamp_file(stamp, config->public_key_files.items[i]);
    }
    return stamp_file(stamp, config->certificate_key_file);
}

static bool is_gone_or_empty(const char *path)
{
    uv_fs_t request;
    int result = uv_fs_stat(NULL, &request, path, NULL);
    return result == UV_ENOENT ||
           (result == 0 && S_ISREG(request.statbuf.st_mode) && request.statbuf.st_size == 0);
}

static sinew_status add_keys(sinew_keys *keys, sinew_key_kind kind, const sinew_words *paths,
                             bool is_reload, sinew_error *error)
{
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < paths->count && status == SINEW_OK; i++) {
        if (is_reload && is_gone_or_empty(paths->items[i])) {
            sinew_log(SINEW_LOG_WARNING, "%s is gone or empty, and so has no key", paths->items[i]);
        } else {
            status = sinew_keys_load(keys, kind, paths->items[i], error);
        }
    }
    return status;
}

static sinew_status load_keys(sinew_credentials *self, bool is_reload, sinew_error *error)
{
    const sinew_config *config = self->config;
    sinew_keys keys = {0};
    sinew_status status =
        add_keys(&keys, SINEW_KEY_SECRET, &config->secret_files, is_reload, error);
    if (status == SINEW_OK) {
        status = add_keys(&keys, SINEW_KEY_PUBLIC, &config->public_key_files, is_reload, error);
    }
    /* Losing every file at once is more likely a lost mount than a wish to end every match. */
    if (status == SINEW_OK && keys.count == 0 && is_reload) {
        status = sinew_fail(error, SINEW_INVALID, NULL, "no key would be left");
    }
    if (status == SINEW_OK) {
        sinew_key_ring_replace(self->keys, &keys);
    } else {
        sinew_keys_free(&keys);
    }
    return status;
}

static sinew_status load_certificate(sinew_credentials *self, sinew_error *error)
{
    sinew_tls_context *certificate;
    sinew_status status = sinew_tls_context_serve(
        self->config->certificate_file, self->config->certificate_key_file, &certificate, error);
    if (status == SINEW_OK) {
        sinew_tls_context_free(self->certificate);
        self->certificate = certificate;
    }
    return status;
}

sinew_status sinew_credentials_open(sinew_credentials *self, const sinew_config *config,
                                    sinew_key_ring *keys, sinew_error *error)
{
    *self = (sinew_credentials){config, keys, .stamp = stamp_files(config)};
    sinew_status status = load_keys(self, false, error);
    return status == SINEW_OK && config->certificate_file ? load_certificate(self, error) : status;
}

void sinew_credentials_close(sinew_credentials *self)
{
    sinew_key_ring_replace(self->keys, &(sinew_keys){0});
    sinew_tls_context_free(self->certificate);
}

static void log_reload(sinew_status status, const sinew_error *error, const char *what)
{
    if (status == SINEW_OK) {
        sinew_log(SINEW_LOG_INFO, "reloaded the %s", what);
    } else {
        sinew_log_about(SINEW_LOG_ERROR, (sinew_log_topic){.error = error}, "kept the old %s",
                        what);
    }
}

void sinew_credentials_reload(sinew_credentials *self)
{
    sinew_error error;
    self->stamp = stamp_files(self->config);
    if (sinew_config_has_keys(self->config)) {
        log_reload(load_keys(self, true, &error), &error, "keys");
    }
    if (self->config->certificate_file) {
        log_reload(load_certificate(self, &error), &error, "certificate");
    }
}

void sinew_credentials_watch(sinew_credentials *self)
{
    uint32_t stamp = stamp_files(self->config);
    if (stamp != self->stamp && stamp == self->seen) {
        sinew_credentials_reload(self);
    }
    self->seen = stamp;
}

sinew_status sinew_credentials_grant(const sinew_credentials *self, const char *token,
                                     sinew_grant *grant, sinew_error *error)
{
    *grant = sinew_grant_of_everything();
    return sinew_config_has_keys(self->config)
               ? sinew_key_ring_verify(self->keys, self->config->audience, token, grant, error)
               : SINEW_OK;
}
