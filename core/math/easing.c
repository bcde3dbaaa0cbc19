/* Easing shapes after Robert Penner, with Godot's constants, and piecewise-linear curves. */

#include <sinew/easing.h>

#include "math/algebra.h"

static float two_to_the(float exponent)
{
    return sinew_exp(exponent * 0.69314718056f);
}

static float bounce_out(float t)
{
    float x = 2.75f * t;
    float centre = x < 1 ? 0 : x < 2 ? 1.5f : x < 2.5f ? 2.25f : 2.625f;
    float lowest = x < 1 ? 0 : x < 2 ? 0.75f : x < 2.5f ? 0.9375f : 0.984375f;
    return (x - centre) * (x - centre) + lowest;
}

static float spring_out(float t)
{
    float wave = sinew_sin(SINEW_PI * t * (0.2f + 2.5f * t * t * t));
    return (t + sinew_pow(1 - t, 2.2f) * wave) * (2.2f - 1.2f * t);
}

/* Back and elastic swing wider as one half of in_out. */
static float ease_in(sinew_transition transition, float t, bool wide)
{
    if (t <= 0) {
        return 0;
    }
    switch (transition) {
    case SINEW_TRANSITION_SINE:
        return 1 - sinew_cos(t * (SINEW_PI / 2));
    case SINEW_TRANSITION_QUAD:
        return t * t;
    case SINEW_TRANSITION_CUBIC:
        return t * t * t;
    case SINEW_TRANSITION_QUART:
        return t * t * t * t;
    case SINEW_TRANSITION_QUINT:
        return t * t * t * t * t;
    case SINEW_TRANSITION_EXPO:
        return two_to_the(10 * (t - 1)) - 0.001f;
    case SINEW_TRANSITION_CIRC:
        return 1 - sinew_sqrt(1 - t * t);
    case SINEW_TRANSITION_BACK: {
        float s = wide ? 1.70158f * 1.525f : 1.70158f;
        return t * t * ((s + 1) * t - s);
    }
    case SINEW_TRANSITION_ELASTIC:
        return two_to_the(10 * (t - 1)) * sinew_cos(2 * SINEW_PI * (t - 1) / (wide ? 0.45f : 0.3f));
    case SINEW_TRANSITION_BOUNCE:
        return 1 - bounce_out(1 - t);
    case SINEW_TRANSITION_SPRING:
        return 1 - spring_out(1 - t);
    default:
        return t;
    }
}

static float ease_out(sinew_transition transition, float t, bool wide)
{
    if (transition == SINEW_TRANSITION_EXPO && t < 1) {
        return wide ? 1.0005f * (2 - two_to_the(-10 * t)) - 1 : 1.001f * (1 - two_to_the(-10 * t));
    }
    return 1 - ease_in(transition, 1 - t, wide);
}

float sinew_easing(sinew_transition transition, sinew_ease ease, float t)
{
    if (!(t > 0 && t < 1)) {
        return t >= 1 ? 1 : 0;
    }
    switch (ease) {
    case SINEW_EASE_OUT:
        return ease_out(transition, t, false);
    case SINEW_EASE_IN_OUT:
        return t < 0.5f ? ease_in(transition, 2 * t, true) / 2
                        : 0.5f + ease_out(transition, 2 * t - 1, true) / 2;
    case SINEW_EASE_OUT_IN:
        return t < 0.5f ? ease_out(transition, 2 * t, false) / 2
                        : 0.5f + ease_in(transition, 2 * t - 1, false) / 2;
    default:
        return ease_in(transition, t, false);
    }
}

float sinew_curve_at(sinew_curve curve, float position)
{
    if (curve.count == 0) {
        return 1;
    }
    size_t next = 0;
    while (next < curve.count && curve.points[next].position <= position) {
        next++;
    }
    if (next == 0 || next == curve.count) {
        return curve.points[next ? next - 1 : 0].value;
    }
    sinew_curve_point a = curve.points[next - 1], b = curve.points[next];
    return sinew_lerp(a.value, b.value, (position - a.position) / (b.position - a.position));
}
