#include "gateway/credentials.h"

#include "io/clock.h"
#include "support/crc32.h"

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

static sinew_status add_keys(sinew_keys *keys, sinew_key_kind kind, const sinew_words *paths,
                             sinew_error *error)
{
    sinew_status status = SINEW_OK;
    for (size_t i = 0; i < paths->count && status == SINEW_OK; i++) {
        status = sinew_keys_load(keys, kind, paths->items[i], error);
    }
    return status;
}

static sinew_status load_keys(sinew_credentials *self, sinew_error *error)
{
    sinew_keys keys = {0};
    sinew_status status = add_keys(&keys, SINEW_KEY_SECRET, &self->config->secret_files, error);
    if (status == SINEW_OK) {
        status = add_keys(&keys, SINEW_KEY_PUBLIC, &self->config->public_key_files, error);
    }
    sinew_keys_free(status == SINEW_OK ? &self->keys : &keys);
    if (status == SINEW_OK) {
        self->keys = keys;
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
                                    sinew_error *error)
{
    *self = (sinew_credentials){config, .stamp = stamp_files(config)};
    sinew_status status = load_keys(self, error);
    return status == SINEW_OK && config->certificate_file ? load_certificate(self, error) : status;
}

void sinew_credentials_close(sinew_credentials *self)
{
    sinew_keys_free(&self->keys);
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
        log_reload(load_keys(self, &error), &error, "keys");
    }
    if (self->config->certificate_file) {
        log_reload(load_certificate(self, &error), &error, "certificate");
    }
}

void sinew_credentials_watch(sinew_credentials *self)
{
    if (stamp_files(self->config) != self->stamp) {
        sinew_credentials_reload(self);
    }
}

sinew_status sinew_credentials_grant(const sinew_credentials *self, const char *token,
                                     sinew_grant *grant, sinew_error *error)
{
    *grant = sinew_grant_of_everything();
    return sinew_config_has_keys(self->config)
               ? sinew_token_verify(&self->keys, self->config->audience, token,
                                    sinew_calendar_time(), grant, error)
               : SINEW_OK;
}
