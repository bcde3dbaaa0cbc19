#include "scratch.h"

#include <stdlib.h>

/* A figure as words of NAME, or NAME=ROLE where the guess should give a role. "*" stands for the
 * side, "~" for a space. The words of a trunk, an arm and a leg each hang from the one before, and
 * are spread over the same places, so that only a scheme's names and counts differ. */
typedef struct scheme {
    const char *left, *right;
    const char *trunk, *arm, *leg;
    int arms_from, legs_from; /* Indices into the trunk. */
} scheme;

static const scheme schemes[] = {
    /* Mixamo */
    {"mixamorig:Left", "mixamorig:Right",
     "m:Hips=Hips m:Spine=Spine m:Spine1=Chest m:Spine2=UpperChest m:Neck=Neck m:Head=Head "
     "m:HeadTop_End",
     "*Shoulder=Shoulder *Arm=UpperArm *ForeArm=LowerArm *Hand=Hand *HandIndex1=IndexProximal "
     "*HandIndex2=IndexIntermediate *HandIndex3=IndexDistal *HandIndex4",
     "*UpLeg=UpperLeg *Leg=LowerLeg *Foot=Foot *ToeBase=Toes *Toe_End", 3, 0},
    /* MotionBuilder */
    {"Left", "Right", "Reference Hips=Hips Spine=Spine Neck=Neck Head=Head",
     "*Shoulder=Shoulder *Arm=UpperArm *ArmRoll *ForeArm=LowerArm *ForeArmRoll *Hand=Hand "
     "*InHandRing *HandRing1=RingProximal *HandRing2=RingIntermediate",
     "*UpLeg=UpperLeg *UpLegRoll *Leg=LowerLeg *LegRoll *Foot=Foot", 2, 1},
    /* 3ds Max's Biped */
    {"Bip01~L~", "Bip01~R~",
     "Bip01 Bip01~Pelvis=Hips Bip01~Spine=Spine Bip01~Spine1=Chest Bip01~Neck=Neck Bip01~Head=Head",
     "*Clavicle=Shoulder *UpperArm=UpperArm *Forearm=LowerArm *Hand=Hand *Finger0=ThumbMetacarpal "
     "*Finger01=ThumbProximal *Finger02=ThumbDistal *Finger0Nub",
     "*Thigh=UpperLeg *Calf=LowerLeg *Foot=Foot *Toe0=Toes", 4, 2},
    /* Joints named for the joint, not for the bone */
    {"Left", "Right", "Hips=Hips Chest=Spine Chest2=Chest Neck=Neck Head=Head",
     "*Collar=Shoulder *Shoulder=UpperArm *Elbow=LowerArm *Wrist=Hand",
     "*Hip=UpperLeg *Knee=LowerLeg *Ankle=Foot *Foot=Toes", 2, 0},
    /* Daz */
    {"l", "r",
     "hip=Hips abdomenLower=Spine abdomenUpper chestLower=Chest chestUpper=UpperChest "
     "neckLower=Neck neckUpper head=Head lowerJaw=Jaw",
     "*Collar=Shoulder *ShldrBend=UpperArm *ShldrTwist *ForearmBend=LowerArm *ForearmTwist "
     "*Hand=Hand *Carpal2 *Mid1=MiddleProximal *Mid2=MiddleIntermediate",
     "*ThighBend=UpperLeg *ThighTwist *Shin=LowerLeg *Foot=Foot *Metatarsals *Toe=Toes", 4, 0},
    /* Rigify, whose head has no name */
    {".L", ".R",
     "DEF-spine=Hips DEF-spine.001=Spine DEF-spine.002=Chest DEF-spine.003=UpperChest "
     "DEF-spine.004=Neck DEF-spine.005 DEF-spine.006=Head",
     "DEF-shoulder*=Shoulder DEF-upper_arm*=UpperArm DEF-upper_arm*.001 DEF-forearm*=LowerArm "
     "DEF-forearm*.001 DEF-hand*=Hand DEF-palm.04* DEF-f_pinky.01*=LittleProximal "
     "DEF-f_pinky.02*=LittleIntermediate",
     "DEF-thigh*=UpperLeg DEF-thigh*.001 DEF-shin*=LowerLeg DEF-shin*.001 DEF-foot*=Foot "
     "DEF-toe*=Toes",
     3, 0},
    /* Unreal */
    {"_l", "_r",
     "root pelvis=Hips spine_01=Spine spine_02 spine_03=Chest spine_04 spine_05=UpperChest "
     "neck_01=Neck neck_02 head=Head",
     "clavicle*=Shoulder upperarm*=UpperArm lowerarm*=LowerArm hand*=Hand index_metacarpal* "
     "index_01*=IndexProximal index_02*=IndexIntermediate index_03*=IndexDistal",
     "thigh*=UpperLeg calf*=LowerLeg foot*=Foot ball*=Toes", 6, 1},
    /* VRoid */
    {"J_Bip_L_", "J_Bip_R_",
     "Root J_Bip_C_Hips=Hips J_Bip_C_Spine=Spine J_Bip_C_Chest=Chest J_Bip_C_Neck=Neck "
     "J_Bip_C_Head=Head J_Sec_Hair1_01",
     "*Shoulder=Shoulder *UpperArm=UpperArm *LowerArm=LowerArm *Hand=Hand *Little1=LittleProximal "
     "*Little2=LittleIntermediate",
     "*UpperLeg=UpperLeg *LowerLeg=LowerLeg *Foot=Foot *ToeBase=Toes", 3, 1},
    /* Character Creator */
    {"CC_Base_L_", "CC_Base_R_",
     "CC_Base_BoneRoot CC_Base_Hip=Hips CC_Base_Waist=Spine CC_Base_Spine01=Chest "
     "CC_Base_Spine02=UpperChest "
     "CC_Base_NeckTwist01=Neck CC_Base_NeckTwist02 CC_Base_Head=Head CC_Base_UpperJaw "
     "CC_Base_JawRoot=Jaw",
     "*Clavicle=Shoulder *Upperarm=UpperArm *Forearm=LowerArm *ElbowShareBone *Hand=Hand",
     "*Thigh=UpperLeg *Calf=LowerLeg *Foot=Foot *ToeBaseShareBone *ToeBase=Toes", 4, 1},
    /* Acclaim */
    {"l", "r", "root=Hips lowerback=Spine thorax=Chest lowerneck=Neck upperneck head=Head",
     "*clavicle=Shoulder *humerus=UpperArm *radius=LowerArm *wrist=Hand *hand",
     "*hipjoint *femur=UpperLeg *tibia=LowerLeg *foot=Foot *toes=Toes", 2, 0},
    /* No word that it knows */
    {"左", "右", "腰=Hips 上半身=Spine 上半身2=Chest 首=Neck 頭=Head",
     "*肩=Shoulder *腕=UpperArm *ひじ=LowerArm *手首=Hand *中指1 *中指2",
     "*足=UpperLeg *ひざ=LowerLeg *足首=Foot *つま先=Toes", 2, 0},
};

typedef struct figure {
    int count;
    char names[96][48], roles[96][32];
    int parents[96];
    sinew_vec3 offsets[96];
} figure;

/* The way from the bone before, for the left side. Any other bone is a short step main_child. */
static sinew_vec3 offset_of(const char *role, sinew_vec3 main_child)
{
    static const struct {
        const char *role;
        sinew_vec3 offset;
    } offsets[] = {
        {"Shoulder", {0.03f, 0.02f, 0}}, {"UpperArm", {0.14f, 0, 0}},  {"LowerArm", {0.28f, 0, 0}},
        {"Hand", {0.25f, 0, 0}},         {"UpperLeg", {0.1f, 0, 0}},   {"LowerLeg", {0, -0.42f, 0}},
        {"Foot", {0, -0.4f, 0}},         {"Toes", {0, -0.06f, 0.13f}},
    };
    for (size_t i = 0; i < COUNT(offsets); i++) {
        if (strcmp(offsets[i].role, role) == 0) {
            return offsets[i].offset;
        }
    }
    return main_child;
}

static void add_chain(figure *f, const char *words, int parent, const char *mark, const char *side,
                      sinew_vec3 main_child)
{
    for (const char *at = words; *at; at += *at == ' ') {
        int bone = f->count++;
        for (; *at && *at != ' ' && *at != '='; at++) {
            append(f->names[bone], sizeof *f->names, "%.*s", *at == '*' ? 99 : 1,
                   *at == '*' ? mark : (*at == '~' ? " " : at));
        }
        if (*at == '=') {
            int length = (int)strcspn(++at, " ");
            append(f->roles[bone], sizeof *f->roles, "%s%.*s", side, length, at);
            at += length;
        }
        f->offsets[bone] = offset_of(f->roles[bone] + strlen(side), main_child);
        f->offsets[bone].x *= side[0] == 'R' ? -1 : 1;
        f->parents[bone] = parent;
        parent = bone;
    }
}

static figure figure_of(const scheme *names)
{
    figure f = {0};
    add_chain(&f, names->trunk, -1, "", "", (sinew_vec3){0, 0.12f, 0});
    for (int right = 0; right < 2; right++) {
        const char *mark = right ? names->right : names->left, *side = right ? "Right" : "Left";
        add_chain(&f, names->arm, names->arms_from, mark, side, (sinew_vec3){0.04f, 0, 0});
        add_chain(&f, names->leg, names->legs_from, mark, side, (sinew_vec3){0, -0.02f, 0});
    }
    return f;
}

/* root is further JSON for the first node, such as its rotation. */
static void write_figure(const figure *f, const char *root)
{
    char text[16384] = "";
    for (int bone = 0; bone < f->count; bone++) {
        sinew_vec3 offset = f->offsets[bone];
        append(text, sizeof text, "{%s'name': '%s', 'translation': [%g, %g, %g], 'children': [",
               bone ? "" : root, f->names[bone], (double)offset.x, (double)offset.y,
               (double)offset.z);
        for (int child = 0; child < f->count; child++) {
            if (f->parents[child] == bone) {
                append(text, sizeof text, "%d,", child);
            }
        }
        append(text, sizeof text, "]},");
    }
    write_text("file", "{'nodes': [%s]}", text);
}

static void assert_mapped(scratch *s, const figure *f, const char *root)
{
    write_figure(f, root);
    load(s, "file");
    for (int bone = 0; bone < f->count; bone++) {
        int role = sinew_rig_bone_role(s->asset->rig, bone);
        const char *got = role < 0 ? "" : sinew_humanoid_roles()[role].name;
        if (strcmp(got, f->roles[bone]) != 0) {
            fail_msg("%s plays \"%s\", not \"%s\"", f->names[bone], got, f->roles[bone]);
        }
    }
}

static void knows_each_naming_scheme(void **state)
{
    for (size_t i = 0; i < COUNT(schemes); i++) {
        figure f = figure_of(&schemes[i]);
        assert_mapped(*state, &f, "");
    }
}

static void passes_over_a_bone_on_its_parent_unless_it_is_needed(void **state)
{
    scheme names = schemes[3];
    figure f = figure_of(&names);
    f.offsets[1] = (sinew_vec3){0};
    assert_mapped(*state, &f, "");

    names.trunk = "Hips=Hips LowerBack Spine=Spine Spine1=Chest Neck Neck1=Neck Head=Head";
    names.arms_from = 3;
    f = figure_of(&names);
    f.offsets[1] = f.offsets[4] = (sinew_vec3){0};
    assert_mapped(*state, &f, "");
}

static void tells_left_from_right_by_the_toes(void **state)
{
    figure f = figure_of(&schemes[COUNT(schemes) - 1]);
    assert_mapped(*state, &f, "'rotation': [0, 1, 0, 0],");
    assert_mapped(*state, &f, "'rotation': [0, -1, 0, 1], 'scale': [0.01, 0.01, 0.01],");
}

static void believes_names_whichever_way_is_up(void **state)
{
    figure f = figure_of(&schemes[0]);
    assert_mapped(*state, &f, "'rotation': [1, 0, 0, 1],");
}

static void passes_over_controls_hair_and_a_tail(void **state)
{
    figure f = figure_of(&schemes[6]);
    add_chain(&f, "ik_hand_root ik_hand_l", 0, "", "", (sinew_vec3){0.5f, 0.5f, 0});
    assert_mapped(*state, &f, "");

    f = figure_of(&schemes[COUNT(schemes) - 1]);
    add_chain(&f, "尾1 尾2 尾3 尾4", 0, "", "", (sinew_vec3){0, -0.1f, -0.1f});
    add_chain(&f, "髪1 髪2 髪3 髪4", 4, "", "", (sinew_vec3){0.05f, -0.3f, 0});
    add_chain(&f, "髪5 髪6 髪7 髪8", 4, "", "", (sinew_vec3){-0.05f, -0.3f, 0});
    assert_mapped(*state, &f, "");
}

static void lists_the_required_roles_that_it_missed(void **state)
{
    scratch *s = *state;
    scheme armless = schemes[3];
    armless.arm = "";
    figure f = figure_of(&armless);
    assert_mapped(s, &f, "");
    assert_holds(s->warnings, "not found: LeftUpperArm, LeftLowerArm, LeftHand, RightUpperArm");
}

static void a_beast_on_all_fours_gets_no_map(void **state)
{
    scratch *s = *state;
    for (size_t i = 0; i < COUNT(schemes); i++) {
        figure f = figure_of(&schemes[i]);
        for (int bone = 0; bone < f.count; bone++) {
            sinew_vec3 *offset = &f.offsets[bone];
            if (offset->y == 0.12f) {
                *offset = (sinew_vec3){0, 0, 0.2f};
            } else if (fabsf(offset->x) > 0.2f) {
                *offset = (sinew_vec3){0, -0.4f, 0};
            }
        }
        write_figure(&f, "");
        load(s, "file");
        assert_int_equal(sinew_rig_definition(s->asset->rig)->humanoid_count, 0);
    }
    s->options.fit_hitboxes = true;
    assert_int_equal(try_load(s, "file"), SINEW_NOT_FOUND);
    assert_error(&s->error, "fitting hitboxes needs a humanoid");
}

static void fits_hitboxes_in_metres_under_a_scaled_root(void **state)
{
    scratch *s = *state;
    figure f = figure_of(&schemes[0]);
    for (int bone = 0; bone < f.count; bone++) {
        f.offsets[bone] = sinew_vec3_scale(f.offsets[bone], 100);
    }
    write_figure(&f, "'rotation': [0, 1, 0, 1], 'scale': [0.01, 0.01, 0.01],");
    s->options.fit_hitboxes = true;
    load(s, "file");
    const sinew_hitbox_def *boxes = s->asset->profile->hitboxes;
    assert_int_equal(s->asset->profile->hitbox_count, 17);
    assert_string_equal(boxes[0].bone, "m:Head");
    assert_true(boxes[0].radius > 0.08f && boxes[0].radius < 0.12f && boxes[0].from.y > 0);
    assert_string_equal(boxes[3].name, "left_upper_arm");
    assert_vector(boxes[3].to, 0.28, 0, 0);
    assert_string_equal(boxes[12].name, "right_lower_leg");
    assert_vector(boxes[12].to, 0, -0.4, 0);
    assert_string_equal(boxes[15].bone, "m:Neck");
    assert_true(boxes[15].from.y < 0 && boxes[15].to.y > 0);
    assert_string_equal(boxes[16].bone, "m:Hips");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(knows_each_naming_scheme),
        SCRATCH_TEST(passes_over_a_bone_on_its_parent_unless_it_is_needed),
        SCRATCH_TEST(tells_left_from_right_by_the_toes),
        SCRATCH_TEST(believes_names_whichever_way_is_up),
        SCRATCH_TEST(passes_over_controls_hair_and_a_tail),
        SCRATCH_TEST(lists_the_required_roles_that_it_missed),
        SCRATCH_TEST(a_beast_on_all_fours_gets_no_map),
        SCRATCH_TEST(fits_hitboxes_in_metres_under_a_scaled_root),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
