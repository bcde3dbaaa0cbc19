#include "base/check.h"

sinew_status sinew_check_range(double number, double min, double max, const char *field,
                               sinew_error *error)
{
    if (number >= min && number <= max) {
        return SINEW_OK;
    }
    if (!isfinite(number)) {
        return sinew_fail(error, SINEW_INVALID, field, "must be a finite number");
    }
    return sinew_fail(error, SINEW_INVALID, field, "must be from %g to %g, not %.9g", min, max,
                      number);
}

sinew_status sinew_check_count(size_t count, const void *items, size_t most, const char *field,
                               sinew_error *error)
{
    if (count > most) {
        return sinew_fail(error, SINEW_LIMIT, field, "holds %zu, over the limit of %zu", count,
                          most);
    }
    if (count > 0 && !items) {
        return sinew_fail(error, SINEW_INVALID, field, "is NULL, but its count is %zu", count);
    }
    return SINEW_OK;
}

static sinew_status check_parts(sinew_point p, double most, const char *field, sinew_error *error)
{
    double worst = !(fabs(p.x) <= most) ? p.x : !(fabs(p.y) <= most) ? p.y : p.z;
    return sinew_check_range(worst, -most, most, field, error);
}

sinew_status sinew_check_vector(sinew_vec3 v, const char *field, sinew_error *error)
{
    sinew_point parts = {(double)v.x, (double)v.y, (double)v.z};
    return check_parts(parts, (double)SINEW_MAX_LENGTH, field, error);
}

sinew_status sinew_check_direction(sinew_vec3 v, const char *field, sinew_error *error)
{
    if (sinew_vector_fits(v) && sinew_vec3_dot(v, v) > 1e-12f) {
        return SINEW_OK;
    }
    sinew_status status = sinew_check_vector(v, field, error);
    if (status == SINEW_OK && sinew_vec3_is_zero(sinew_vec3_unit(v))) {
        return sinew_fail(error, SINEW_INVALID, field, "a direction must not be zero");
    }
    return status;
}

sinew_status sinew_check_point(sinew_point p, const char *field, sinew_error *error)
{
    return check_parts(p, SINEW_MAX_WORLD, field, error);
}

sinew_status sinew_check_rotation(sinew_quat q, const char *field, sinew_error *error)
{
    if (sinew_rotation_fits(q)) {
        return SINEW_OK;
    }
    return sinew_fail(error, SINEW_INVALID, field, "a rotation must %s",
                      sinew_quat_dot(q, q) < 1 ? "not be zero"
                                               : "hold four finite numbers below 1e18");
}

sinew_status sinew_check_transform(const sinew_transform *transform, sinew_error *error)
{
    sinew_status status = sinew_check_vector(transform->translation, "translation", error);
    if (status == SINEW_OK) {
        status = sinew_check_rotation(transform->rotation, "rotation", error);
    }
    if (status == SINEW_OK) {
        status = sinew_check_vector(transform->scale, "scale", error);
    }
    return status;
}
