/* Each instruction set's kernels against the plain functions, bit for bit. Every count up to a few
 * registers' worth is tried, in blocks of just that size, so that a sanitizer sees any overrun. */

#include "instruction_sets.h"
#include "random_scene.h"
#include "simd/kernels.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_BONES = 27, ROUNDS = 60 };

typedef struct trial {
    const sinew_kernels *kernels;
    random_scene *c;
    size_t count;
    sinew_transform *a, *b, *result;
    sinew_bone *bones; /* Each once, in some order. */
} trial;

static float any_number(random_scene *c)
{
    return (float)random_scene_below(c, 2000001) / 1e6f - 1;
}

static sinew_vec3 any_vector(random_scene *c)
{
    return (sinew_vec3){any_number(c), any_number(c), any_number(c)};
}

/* At any angle from near, the smallest too, and of either sign. */
static sinew_quat any_rotation(random_scene *c, sinew_quat near)
{
    float reach = 4.0f / (float)(1 << random_scene_below(c, 12)),
          sign = random_scene_below(c, 2) ? 1 : -1;
    sinew_quat q =
        sinew_quat_mul(sinew_quat_from_vector(sinew_vec3_scale(any_vector(c), reach)), near);
    return (sinew_quat){sign * q.x, sign * q.y, sign * q.z, sign * q.w};
}

static void fill(const trial *t)
{
    for (size_t i = 0; i < t->count; i++) {
        sinew_quat rotation = sinew_quat_from_vector(sinew_vec3_scale(any_vector(t->c), 3));
        t->a[i] = t->b[i] = (sinew_transform){any_vector(t->c), rotation, any_vector(t->c)};
        if (random_scene_below(t->c, 4) > 0) {
            t->b[i] =
                (sinew_transform){any_vector(t->c), any_rotation(t->c, rotation), any_vector(t->c)};
        }
        size_t place = random_scene_below(t->c, i + 1);
        t->bones[i] = t->bones[place];
        t->bones[place] = (sinew_bone)i;
    }
}

static void try_all(void (*check)(const trial *))
{
    static const char *const sets[] = {"scalar", "sse2", "avx2", "avx512", "neon"};
    for (size_t set = 0; set < COUNT(sets); set++) {
        sinew_simd simd;
        if (sinew_simd_choose(sets[set], &simd, NULL) != SINEW_OK) {
            assert_false(machine_has(sets[set]));
            continue;
        }
        for (size_t count = 1; count <= MOST_BONES; count++) {
            trial t = {sinew_kernels_for(simd),
                       &(random_scene){count},
                       count,
                       calloc(count, sizeof *t.a),
                       calloc(count, sizeof *t.b),
                       calloc(count, sizeof *t.result),
                       calloc(count, sizeof *t.bones)};
            for (int round = 0; round < ROUNDS; round++) {
                fill(&t);
                check(&t);
            }
            free(t.a);
            free(t.b);
            free(t.result);
            free(t.bones);
        }
    }
}

static sinew_rotations rotations_of(const trial *t)
{
    return (sinew_rotations){&t->a->rotation, sizeof *t->a, t->count};
}

static void check_fitting(const trial *t)
{
    static const float misfits[] = {1.001f, -1.001f, NAN, INFINITY};
    float *floats = (float *)t->a;
    size_t count = t->count * sizeof *t->a / sizeof *floats;
    assert_true(t->kernels->rotations_fit(rotations_of(t)));
    size_t spoilt = random_scene_below(t->c, count);
    floats[spoilt] = -1;
    assert_true(t->kernels->floats_fit(floats, count, 1));
    floats[spoilt] = misfits[random_scene_below(t->c, COUNT(misfits))];
    assert_false(t->kernels->floats_fit(floats, count, 1));
    assert_true(t->kernels->floats_fit(floats, spoilt, 1));

    static const sinew_quat unusable[] = {
        {0, 0, 0, 0}, {0, 1e-16f, 0, 0}, {0, 0, 1e19f, 0}, {NAN, 0, 0, 1}};
    floats[spoilt] = 1;
    t->a[t->bones[0]].rotation = unusable[random_scene_below(t->c, COUNT(unusable))];
    assert_false(t->kernels->rotations_fit(rotations_of(t)));
}

static void one_misfit_is_found_wherever_it_lies(void **state)
{
    (void)state;
    try_all(check_fitting);
}

static void check_taking(const trial *t)
{
    for (size_t i = 0; i < t->count; i++) {
        t->a[i].rotation.w *= random_scene_below(t->c, 2) ? 1 : 1 + any_number(t->c) * 2e-6f;
        t->a[i].rotation.x *= random_scene_below(t->c, 4) ? 1 : 100;
    }
    t->bones[random_scene_below(t->c, t->count)] = t->bones[0]; /* The later of the two stands. */
    const sinew_bone *bones = random_scene_below(t->c, 2) ? t->bones : NULL;
    memcpy(t->result, t->b, t->count * sizeof *t->b);
    t->kernels->take_rotations(rotations_of(t), bones, t->result);
    for (size_t i = 0; i < t->count; i++) {
        sinew_quat q = t->a[i].rotation;
        t->b[bones ? (size_t)bones[i] : i].rotation =
            fabsf(sinew_quat_dot(q, q) - 1) <= 5e-7f ? q : sinew_quat_unit(q);
    }
    assert_memory_equal(t->result, t->b, t->count * sizeof *t->b);
}

static void rotations_are_normalised_unless_they_are_unit(void **state)
{
    (void)state;
    try_all(check_taking);
}

/* One in eight is an end of the way. */
static float any_share(random_scene *c)
{
    return random_scene_below(c, 8) ? fabsf(any_number(c)) : (float)random_scene_below(c, 2);
}

static void check_interpolating(const trial *t)
{
    float share = any_share(t->c);
    t->kernels->interpolate(t->result, t->a, t->b, t->count, share);
    for (size_t i = 0; i < t->count; i++) {
        sinew_transform a = t->a[i], b = t->b[i], wanted = a;
        if (share > 0 && memcmp(&a, &b, sizeof a) != 0) {
            wanted = (sinew_transform){sinew_vec3_lerp(a.translation, b.translation, share),
                                       sinew_quat_nlerp(a.rotation, b.rotation, share),
                                       sinew_vec3_lerp(a.scale, b.scale, share)};
        }
        assert_memory_equal(&t->result[i], &wanted, sizeof wanted);
    }
}

static void interpolation_is_lerp_and_nlerp_of_what_moves(void **state)
{
    (void)state;
    try_all(check_interpolating);
}

static void check_mixing(const trial *t)
{
    float share = any_share(t->c);
    size_t listed = random_scene_below(t->c, t->count + 1);
    t->a[0].rotation = (sinew_quat){1, 0, 0, 0}; /* The widest angle that there is. */
    t->b[0].rotation = (sinew_quat){0, 1, 0, 0};
    memcpy(t->result, t->b, t->count * sizeof *t->b);
    t->kernels->mix(t->a, t->result, t->bones, listed, share);
    for (const sinew_bone *bone = t->bones; bone < t->bones + listed; bone++) {
        t->b[*bone] = sinew_transform_mix(&t->a[*bone], &t->b[*bone], share);
    }
    assert_memory_equal(t->result, t->b, t->count * sizeof *t->b);
}

static void mixing_is_slerp_of_the_listed_bones(void **state)
{
    (void)state;
    try_all(check_mixing);
}

static void check_descending(const trial *t)
{
    sinew_affine globals[MOST_BONES], wanted = sinew_affine_from(t->b);
    globals[t->bones[t->count - 1]] = wanted;
    t->kernels->descend(globals, t->a, t->bones, t->count);
    for (size_t i = t->count - 1; i-- > 0;) {
        sinew_affine local = sinew_affine_from(&t->a[t->bones[i]]);
        wanted = sinew_affine_mul(&wanted, &local);
        assert_memory_equal(&globals[t->bones[i]], &wanted, sizeof wanted);
    }
}

static void a_descent_is_the_product_of_its_bones(void **state)
{
    (void)state;
    try_all(check_descending);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_misfit_is_found_wherever_it_lies),
        cmocka_unit_test(rotations_are_normalised_unless_they_are_unit),
        cmocka_unit_test(interpolation_is_lerp_and_nlerp_of_what_moves),
        cmocka_unit_test(mixing_is_slerp_of_the_listed_bones),
        cmocka_unit_test(a_descent_is_the_product_of_its_bones),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
