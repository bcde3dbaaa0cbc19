#include "wire/mappings.h"

static void encode_failure(sinew_codec *codec, const void *source, void *target)
{
    (void)codec;
    const sinew_error *error = source;
    Sinew__V1__Failure *message = target;
    SINEW_PUT(message, status, (Sinew__V1__Status)error->status);
    message->field = (char *)error->field;
    message->message = (char *)error->message;
}

static void decode_failure(sinew_codec *codec, const void *source, void *target)
{
    const Sinew__V1__Failure *message = source;
    if (message->status == SINEW__V1__STATUS__STATUS_OK) {
        sinew_codec_fail(codec, SINEW_INVALID, "status", "is required");
    }
    sinew_fail(target, (sinew_status)message->status, message->field, "%s",
               sinew_or_empty(message->message));
}

const sinew_mapping sinew_wire_failure = {&sinew__v1__failure__descriptor, sizeof(sinew_error),
                                          false, encode_failure, decode_failure};
