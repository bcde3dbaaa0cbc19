#include "client_def.h"

#include "support/memory.h"
#include "support/sized.h"

enum { DEFAULT_TIMEOUT_SECONDS = 30 };

sinew_status sinew_client_def_read(const sinew_client_def *given, sinew_client_def *def,
                                   sinew_url *url, sinew_error *error)
{
    *def = (sinew_client_def){sizeof *def};
    sinew_status status = given ? SINEW_READ_SIZED(def, given, 0, error) : SINEW_OK;
    status = status == SINEW_OK ? sinew_check_allocator(def->allocator, error) : status;
    if (status != SINEW_OK) {
        return status;
    }
    if (!(def->timeout >= 0)) {
        return sinew_fail(error, SINEW_INVALID, "timeout", "must be 0 or more, not %g",
                          def->timeout);
    }
    def->timeout = def->timeout > 0 ? def->timeout : DEFAULT_TIMEOUT_SECONDS;
    return sinew_url_parse(def->url ? def->url : SINEW_DEFAULT_URL, url, error);
}
