/* Autodesk does not publish how it works out automatic tangents. The rules here are the ones that
 * the ufbx project measured from MotionBuilder and Maya. */

#include "formats/fbx/fbx_curve.h"

#include <math.h>

static const float usual_weight = 1.0f / 3;

/* ---- Tangents ---- */

/* The straight line from a key to the next. seconds is 0 if there is none. */
typedef struct chord {
    double seconds, slope;
} chord;

static chord chord_after(const sinew_fbx_curve *curve, size_t index)
{
    if (index + 1 >= curve->key_count) {
        return (chord){0};
    }
    const sinew_fbx_key *key = &curve->keys[index];
    double seconds = (key[1].time - key->time) / curve->second;
    return (chord){seconds,
                   seconds > 0 ? ((double)key[1].value - (double)key->value) / seconds : 0};
}

/* A bias beyond 500% adds a slope of its own. */
static double excess_slope(double bias, double direction)
{
    double excess = fmax(fabs(bias) / 100 - 5, 0);
    return (direction > 0 ? 40 : -40) * excess * excess;
}

static double slope_at_an_end(uint32_t flags, chord only, double bias)
{
    if (only.seconds == 0 || flags & SINEW_FBX_NO_OVERSHOOT ||
        (flags & SINEW_FBX_FLAT_BESIDE_EQUAL && only.slope == 0)) {
        return 0;
    }
    return only.slope + (flags & SINEW_FBX_TIME_INDEPENDENT ? 0 : excess_slope(bias, bias));
}

/* Keeps a handle from passing the value at the far end of its chord. */
static double without_overshoot(double slope, chord side, float weight)
{
    if (slope * side.slope <= 0 || weight <= 0) {
        return 0;
    }
    double steepest = side.slope / (double)weight;
    return fabs(slope) < fabs(steepest) ? slope : steepest;
}

static double slope_between(const sinew_fbx_key *key, chord in, chord out, double bias)
{
    if (key->flags & SINEW_FBX_FLAT_BESIDE_EQUAL && (in.slope == 0 || out.slope == 0)) {
        return 0;
    }
    double share = in.seconds / (in.seconds + out.seconds);
    double slope = in.slope * share + out.slope * (1 - share);
    if (!(key->flags & SINEW_FBX_TIME_INDEPENDENT)) {
        /* The mean of the chords, drawn towards the one that the bias favours. */
        slope = (in.slope + out.slope) / 2;
        double pull = (bias > 0 ? out.slope : in.slope) - slope;
        slope += pull * fabs(bias) / 100 + excess_slope(bias, fabs(pull) > 1e-5 ? pull : bias);
    }
    if (key->flags & SINEW_FBX_NO_OVERSHOOT) {
        slope =
            without_overshoot(without_overshoot(slope, in, key->weight_in), out, key->weight_out);
    }
    return slope;
}

/* Until now, the key's slopes have held its biases. */
static void set_automatic_slopes(sinew_fbx_key *key, chord in, chord out)
{
    double bias_in = -(double)key->slope_in, bias_out = (double)key->slope_out;
    if (in.seconds > 0 && out.seconds > 0) {
        key->slope_in = (float)slope_between(key, in, out, bias_in);
        key->slope_out = (float)slope_between(key, in, out, bias_out);
    } else {
        key->slope_in = key->slope_out =
            (float)(in.seconds > 0 ? slope_at_an_end(key->flags, in, bias_in)
                                   : slope_at_an_end(key->flags, out, bias_out));
    }
}

/* Kochanek and Bartels, "Interpolating splines with local tension, continuity, and bias control".
 */
static void set_tcb_slopes(sinew_fbx_key *key, chord in, chord out, const float *tcb)
{
    double slack = (1 - (double)tcb[0]) / (in.seconds > 0 && out.seconds > 0 ? 2 : 1);
    double continuity = (double)tcb[1], bias = (double)tcb[2];
    double behind = slack * (1 + bias) * in.slope, ahead = slack * (1 - bias) * out.slope;
    key->slope_in = (float)(behind * (1 - continuity) + ahead * (1 + continuity));
    key->slope_out = (float)(behind * (1 + continuity) + ahead * (1 - continuity));
}

void sinew_fbx_shape_key(sinew_fbx_curve *curve, size_t index, const sinew_fbx_key_style *style)
{
    sinew_fbx_key beyond, *key = &curve->keys[index];
    sinew_fbx_key *next = index + 1 < curve->key_count ? key + 1 : &beyond;
    chord out = chord_after(curve, index);
    uint32_t flags = key->flags = style->flags;
    key->weight_out = next->weight_in = usual_weight;
    if (flags & SINEW_FBX_CONSTANT || !(flags & SINEW_FBX_CUBIC)) {
        key->slope_out = next->slope_in = flags & SINEW_FBX_CONSTANT ? 0 : (float)out.slope;
        return;
    }
    chord in = index > 0 ? chord_after(curve, index - 1) : (chord){0};
    if (flags & SINEW_FBX_TCB) {
        set_tcb_slopes(key, in, out, style->numbers);
        next->slope_in = 0;
        return;
    }
    key->weight_out = flags & SINEW_FBX_WEIGHTED_OUT ? style->weight_out : usual_weight;
    next->weight_in = flags & SINEW_FBX_WEIGHTED_NEXT_IN ? style->next_weight_in : usual_weight;
    key->slope_out = style->numbers[0];
    next->slope_in = style->numbers[1];
    if (!(flags & SINEW_FBX_GIVEN_SLOPES)) {
        set_automatic_slopes(key, in, out);
    }
}

/* ---- Values ---- */

/* The cubic Bezier curve that starts at 0. */
static double bezier(double first_handle, double second_handle, double end, double t)
{
    double u = 1 - t;
    return t * (3 * u * (u * first_handle + t * second_handle) + t * t * end);
}

/* Weights bend time too, so the curve's parameter is found by halving. */
static double parameter_at(const sinew_fbx_key *key, double share)
{
    enum { HALVINGS = 32 };
    if (key->weight_out == usual_weight && key[1].weight_in == usual_weight) {
        return share;
    }
    double t = 0, step = 0.5;
    for (int i = 0; i < HALVINGS; i++, step /= 2) {
        if (bezier((double)key->weight_out, 1 - (double)key[1].weight_in, 1, t + step) <= share) {
            t += step;
        }
    }
    return t;
}

static double within_keys(const sinew_fbx_curve *curve, double time)
{
    size_t index = 0;
    for (size_t beyond = curve->key_count; beyond - index > 1;) {
        size_t middle = (index + beyond) / 2;
        if (curve->keys[middle].time <= time) {
            index = middle;
        } else {
            beyond = middle;
        }
    }
    const sinew_fbx_key *key = &curve->keys[index], *next = key + 1;
    if (index + 1 == curve->key_count || time <= key->time) {
        return (double)key->value;
    }
    if (key->flags & SINEW_FBX_CONSTANT) {
        return (double)(key->flags & SINEW_FBX_TAKES_NEXT ? next : key)->value;
    }
    double span = next->time - key->time, share = (time - key->time) / span;
    double rise = (double)next->value - (double)key->value;
    if (!(key->flags & SINEW_FBX_CUBIC)) {
        return (double)key->value + rise * share;
    }
    double seconds = span / curve->second;
    double leaving = (double)key->slope_out * (double)key->weight_out * seconds;
    double arriving = (double)next->slope_in * (double)next->weight_in * seconds;
    return (double)key->value + bezier(leaving, rise - arriving, rise, parameter_at(key, share));
}

float sinew_fbx_curve_at(const sinew_fbx_curve *curve, double time)
{
    const sinew_fbx_key *first = curve->keys, *last = first + curve->key_count - 1;
    double length = last->time - first->time;
    if ((time >= first->time && time <= last->time) || length < 1) {
        return (float)within_keys(curve, time);
    }
    bool is_before = time < first->time;
    const sinew_fbx_key *near = is_before ? first : last, *far = is_before ? last : first;
    sinew_fbx_extension how = is_before ? curve->before : curve->after;
    if (how.mode == 'K') {
        double slope = (double)(is_before ? near->slope_out : near->slope_in);
        return (float)((double)near->value + slope * (time - near->time) / curve->second);
    }
    if ((how.mode != 'R' && how.mode != 'M' && how.mode != 'A') || how.repeats == 0) {
        return near->value;
    }

    double distance = fabs(time - near->time), laps = floor(distance / length);
    double into = distance - laps * length;
    if (how.repeats > 0 && laps >= how.repeats) {
        laps = how.repeats - 1;
        into = length;
    }
    double outwards = is_before ? -into : into;
    bool runs_back = how.mode == 'M' && fmod(laps, 2) == 0;
    double value = within_keys(curve, runs_back ? near->time - outwards : far->time + outwards);
    double gain = how.mode == 'A' ? (double)near->value - (double)far->value : 0;
    return (float)(value + gain * (laps + 1));
}
