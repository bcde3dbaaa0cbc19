/* Each function of simd/lane_geometry.h against its namesake, bit for bit, with the rare cases
 * among the usual ones. The lanes are those that every machine of this family has. */

#if defined(__x86_64__)
#define SINEW_LANES_SSE2
#elif defined(__aarch64__)
#define SINEW_LANES_NEON
#endif

#include "random_scene.h"
#include "simd/lane_geometry.h"

enum { ROUNDS = 20000 };

static float any_number(random_scene *c)
{
    static const float special[] = {0, -0.0f, 1, -1, 1e-20f, 1e-6f, 1e9f};
    return random_scene_below(c, 6) == 0 ? special[random_scene_below(c, COUNT(special))]
                                         : (float)random_scene_below(c, 6000001) / 1e6f - 3;
}

/* Some are zero, and some lie along near. */
static sinew_vec3 any_vector(random_scene *c, sinew_vec3 near)
{
    return random_scene_below(c, 8) == 0
               ? sinew_vec3_scale(near, any_number(c))
               : (sinew_vec3){any_number(c), any_number(c), any_number(c)};
}

static lane3x3 any_matrices(random_scene *c, sinew_affine *matrices)
{
    const void *records[LANES];
    for (size_t i = 0; i < LANES; i++) {
        sinew_vec3 x = any_vector(c, (sinew_vec3){0, 0, 0}), y = any_vector(c, x);
        y = random_scene_below(c, 8) ? y : sinew_vec3_add_scaled(x, y, 1e-5f);
        y = sinew_vec3_scale(y, random_scene_below(c, 16) ? 1 : 1e20f);
        matrices[i] = (sinew_affine){x, y, any_vector(c, y)};
        records[i] = &matrices[i];
    }
    return lane_affine_gather(records).linear;
}

static void same_vector(lane3 got, size_t i, sinew_vec3 wanted)
{
    sinew_vec3 v = lane3_get(got, i);
    assert_memory_equal(&v, &wanted, sizeof v);
}

static void same_rotation(lane4 got, size_t i, sinew_quat wanted)
{
    sinew_quat q = {lane_get(got.x, i), lane_get(got.y, i), lane_get(got.z, i), lane_get(got.w, i)};
    assert_memory_equal(&q, &wanted, sizeof q);
}

static void matrices_are_split_and_inverted_alike(void **state)
{
    (void)state;
    random_scene c = {1};
    for (int round = 0; round < ROUNDS; round++) {
        sinew_affine each[LANES], wanted;
        lane3x3 m = any_matrices(&c, each), rigid = lane3x3_rigid(&m), inverse;
        uint32_t inverted = lane_bits(lane3x3_invert(&m, &inverse));
        for (size_t i = 0; i < LANES; i++) {
            wanted = sinew_affine_rigid(&each[i]);
            same_vector(rigid.x, i, wanted.x);
            same_vector(rigid.y, i, wanted.y);
            same_vector(rigid.z, i, wanted.z);
            sinew_transform split = sinew_affine_split(&each[i]);
            same_rotation(lane3x3_rigid_rotation(&rigid), i, split.rotation);
            same_vector(lane3x3_scale_of(&m, &rigid), i, split.scale);
            assert_int_equal(inverted >> i & 1, sinew_affine_invert(&each[i], &wanted));
            if (inverted >> i & 1) {
                same_vector(inverse.x, i, wanted.x);
                same_vector(inverse.y, i, wanted.y);
                same_vector(inverse.z, i, wanted.z);
            }
        }
    }
}

static void rotations_are_made_and_measured_alike(void **state)
{
    (void)state;
    random_scene c = {2};
    for (int round = 0; round < ROUNDS; round++) {
        sinew_affine each[LANES];
        lane3x3 m = any_matrices(&c, each);
        lane4 arc = lane_quat_arc(m.x, m.y), turn = lane_quat_from_vector(m.z);
        lane4 both = lane_quat_mul(arc, turn);
        lane3 vector = lane_quat_to_vector(both);
        lane3 angles = {lane_atan2(m.x.x, m.x.y), lane_atan2(m.y.x, m.y.y),
                        lane_atan2(m.z.x, m.z.y)};
        for (size_t i = 0; i < LANES; i++) {
            sinew_vec3 x = each[i].x, y = each[i].y, z = each[i].z;
            sinew_quat product = sinew_quat_mul(sinew_quat_arc(x, y), sinew_quat_from_vector(z));
            same_rotation(arc, i, sinew_quat_arc(x, y));
            same_rotation(turn, i, sinew_quat_from_vector(z));
            same_rotation(both, i, product);
            same_vector(vector, i, sinew_quat_to_vector(product));
            same_vector(
                angles, i,
                (sinew_vec3){sinew_atan2(x.x, x.y), sinew_atan2(y.x, y.y), sinew_atan2(z.x, z.y)});
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(matrices_are_split_and_inverted_alike),
        cmocka_unit_test(rotations_are_made_and_measured_alike),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
