#include "same.h"

#include "same_members.h"

void same_value(const sinew_value *a, const sinew_value *b)
{
    BITS(kind);
    if (a->kind == SINEW_VALUE_BOOL) {
        BITS(boolean);
    } else if (a->kind == SINEW_VALUE_TEXT) {
        TEXT(text);
    } else if (a->kind == SINEW_VALUE_CURVE) {
        BITS(curve.count);
        same_bytes(a->curve.points, b->curve.points, a->curve.count * sizeof *a->curve.points);
    } else {
        static const size_t counts[SINEW_VALUE_GROUP + 1] = {
            [SINEW_VALUE_NUMBER] = 1, [SINEW_VALUE_VECTOR] = 3, [SINEW_VALUE_ROTATION] = 4};
        same_bytes(a->numbers, b->numbers, counts[a->kind] * sizeof(double));
    }
}

void same_placement(const sinew_placement *a, const sinew_placement *b)
{
    BITS(translation), BITS(rotation), BITS(scale);
}

static void same_notice(const sinew_notice *a, const sinew_notice *b)
{
    TEXT(modifier), TEXT(name), BITS(tick), BITS(value);
}

void same_output(const sinew_output *a, const sinew_output *b)
{
    BITS(character), BITS(tick), BITS(time), BITS(skipped_ticks), BITS(jump_tick), BITS(bone_count);
    same_placement(&a->root, &b->root);
    same_bytes(a->bones, b->bones, a->bone_count * sizeof *a->bones);
    EACH(notices, notice_count, same_notice);
}

static void same_contact(const sinew_contact *a, const sinew_contact *b)
{
    BITS(character), BITS(tag), TEXT(hitbox), TEXT(bone), BITS(point), BITS(normal), BITS(distance);
    BITS(hitbox_index);
}

void same_verdict(const sinew_verdict *a, const sinew_verdict *b)
{
    BITS(status), TEXT(message);
    EACH(contacts, contact_count, same_contact);
}

void same_gizmo(const sinew_gizmo *a, const sinew_gizmo *b)
{
    BITS(shape), TEXT(role), TEXT(path), BITS(from), BITS(to), BITS(radius), BITS(angle);
}

void same_row(const sinew_row_info *a, const sinew_row_info *b)
{
    TEXT(path), BITS(kind), TEXT(unit), TEXT(meaning), BITS(required), BITS(live), BITS(has_range);
    same_value(&a->initial, &b->initial);
    if (a->has_range) {
        BITS(min), BITS(max);
    }
    EACH(choices, choice_count, same_listed_text);
}
