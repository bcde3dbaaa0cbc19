"""sinew inspect, and the springs that sinew import --auto adds."""

import json
import math
import re
from typing import Iterable

from harness import Case, Json, main, sinew

CENTIMETRES = """HIERARCHY
ROOT base { OFFSET 0 0 0 CHANNELS 1 Xposition
  JOINT stalk { OFFSET 0 90 0 End Site { OFFSET 0 80 0 } }
  JOINT leaf { OFFSET 10 0 0 } }
MOTION
Frames: 3
Frame Time: 0.75
0
1
2
"""


def strand(parent: str, names: Iterable[str], first: list[float]) -> list[Json]:
    """Bones that hang down from an offset."""
    bones: list[Json] = []
    for name in names:
        bones.append({"name": name, "parent": parent,
                      "translation": [0, -0.1, 0] if bones else first})
        parent = name
    return bones


class Figure(Case):
    def figure(self, *stack: Json) -> Json:
        """The built-in character's rig, with Hair1 to Hair5 and Tail1 to Tail5."""
        return {"rig": json.loads(self.output("demo", "--print-character"))["rig"],
                "stack": list(stack)}

    def mistakes(self, character: Json) -> str:
        return self.output("inspect", self.character(character)).split("Likely mistakes:\n")[1]


class Inspect(Figure):
    def test_it_shows_the_tree_the_clips_and_a_wrong_unit(self) -> None:
        file = self.write("a plant.BVH", CENTIMETRES)
        text = self.output("inspect", file, "--unit", 1)
        self.assertIn("Bones: 4, within 10 x 170 x 0 m\n"
                      "  base\n    stalk\n      stalk_end\n    leaf\n", text)
        self.assertRegex(text, r"Clips: 1\n +1.50 s  animation_0\n")
        self.assertIn("centimetres. Give --unit 0.01.", text)
        self.assertIn("millimetres. Give --unit 0.01.", self.output("inspect", file, "--unit", 10))
        self.assertIn("None found", self.output("inspect", file, "--unit", 0.01))

    def test_it_shows_the_map_and_the_springs_as_the_world_has_them(self) -> None:
        chain = {"root_bone": "Tail1", "end_bone": "Tail5", "preset": "tail"}
        character = self.figure({"spring_chain": {"chains": [chain]}})
        character["rig"]["humanoid"].update(Chest="Neck", Neck=None, LeftHand=None)
        text = self.output("inspect", self.character(character))
        self.assertRegex(text, r"\n  Chest +Neck\n(.*\n)*  LeftHand +\(missing\)\n")
        self.assertIn("Tail1 to Tail5: stiffness 0.8, drag 0.125, gravity 0.5", text)

    def test_the_built_in_character_has_no_mistake(self) -> None:
        self.assertIn("None found", self.output("inspect", self.mannequin()[0]))

    def test_a_humanoid_that_lies_down_is_reported(self) -> None:
        character = self.figure()
        character["rig"]["bones"][0]["rotation"] = [math.sqrt(0.5), 0, 0, math.sqrt(0.5)]
        self.assertIn("leans 90 degrees", self.mistakes(character))

    def test_a_rest_that_run_warns_of_is_reported(self) -> None:
        character = self.figure({"retarget": {}})
        character["source_rig"] = self.figure()["rig"]
        self.assertIn("None found", self.mistakes(character))
        self.assertIn("no retarget", self.mistakes({**character, "stack": []}))
        for bone in character["source_rig"]["bones"]:
            bone["translation"] = [math.hypot(*bone.get("translation", [0])), 0, 0]
        self.assertIn("source rig's rest is no standing pose", self.mistakes(character))
        alone = self.mistakes({"rig": character["source_rig"]})
        self.assertIn("The rig's rest is no standing pose", alone)
        self.assertNotIn("root bone", alone)

    def test_a_removed_setting_is_reported(self) -> None:
        bone = {"bone": "Hair1", "target": "Head"}
        self.assertIn("None found", self.mistakes(self.figure({"dynamic_bone": bone})))
        character = self.figure(
            {"name": "gaze", "look_at": {"bone": "Head", "origin_external": {"scale": [1, 1, 1]}}},
            {"dynamic_bone": {**bone, "update_mode": "default"}})
        character["property_sets"] = {"soft": {"dynamic_bone": {"apply_blending": True}}}
        self.assertEqual(re.findall("(.*), which was removed", self.mistakes(character)),
                         ['  "gaze" gives origin_external.scale',
                          '  "dynamic_bone" gives update_mode', '  "soft" gives apply_blending'])

    def test_a_childs_modifier_before_its_parents_is_reported(self) -> None:
        hair = {"name": "hair", "wiggle_rotation": {"bone": "Hair1"}}
        gaze = {"name": "gaze", "look_at": {"bone": "Head"}}
        for first, later, bones in [
            (hair, gaze, "Hair1 .* Head"),
            (gaze, {"name": "chest", "look_at": {"bone": "Chest"}}, "Head .* Chest"),
            (hair, {"name": "flinch", "hit_reaction": {"bone": "Spine"}}, "Hair1 .* Spine"),
            (hair, {"name": "breath", "breathing": {}}, "Hair1 .* (Spine|Chest)"),
        ]:
            with self.subTest(later["name"]):
                self.assertRegex(self.mistakes(self.figure(first, later)),
                                 f'^  "{first["name"]}" works on {bones}, which is above it')
                self.assertIn("None found", self.mistakes(self.figure(later, first)))

    def test_a_bone_that_is_only_read_is_not_taken_for_one_that_moves(self) -> None:
        tail = {"chains": [{"root_bone": "Tail1", "end_bone": "Tail5", "center_bone": "Hips"}],
                "colliders": [{"bone": "Chest", "sphere": {"radius": 0.01}}]}
        character = self.figure({"look_at": {"bone": "Head"}}, {"spring_tree": {"root": "Hair1"}},
                                {"spring_chain": tail})
        self.assertIn("None found", self.mistakes(character))

    def test_a_chain_on_the_wrong_side_of_a_collider_is_reported(self) -> None:
        bones = [{"name": "top"}, *strand("top", "abc", [0, 0, 0])]
        lying = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
        ball = {"position_offset": [0, -0.18, 0], "sphere": {"radius": 0.05}}
        rod = {"position_offset": [0.3, -0.1, 0], "capsule": {"radius": 0.04, "height": 1}}
        cases: list[tuple[Json, Json, str]] = [
            (ball, {}, "c is 0.03 m inside colliders.0, on top"),
            (ball, {"exclude_colliders": ["it"]}, "None found"),
            (ball, {"colliders": []}, "None found"),
            (ball, {"colliders": ["it"]}, "inside"),
            ({**ball, "enabled": False}, {}, "None found"),
            ({"sphere": {"radius": 0.05}}, {}, "None found"),
            ({"sphere": {"radius": 0.15, "inside": True}}, {}, "c is 0.05 m outside"),
            (rod, {}, "None found"),
            ({**rod, "rotation_offset": lying}, {}, "b is 0.04 m inside"),
            ({"plane": {}}, {}, "c is 0.2 m behind"),
        ]
        for collider, choice, wanted in cases:
            springs = {"chains": [{"root_bone": "a", "end_bone": "c", **choice}],
                       "colliders": [{"name": "it", "bone": "top", **collider}]}
            with self.subTest(collider=collider, choice=choice):
                self.assertIn(wanted, self.mistakes(
                    {"rig": {"bones": bones}, "stack": [{"spring_chain": springs}]}))

    def test_a_refused_stack_still_shows_the_bones(self) -> None:
        done = sinew("inspect", self.character(self.figure({"look_at": {"bone": "Haed"}})))
        self.assert_fails(done, 1, "character.json: ", 'the nearest is "Head"')
        self.assertIn(" Head\n", done.stdout)


class Auto(Figure):
    def springs(self, character: Json) -> Json:
        imported = json.loads(self.output("import", self.character(character), "--auto"))
        self.assertIn("None found", self.mistakes(imported))
        return imported

    def chains(self, character: Json) -> list[str]:
        return ["{root_bone} {end_bone} {preset}".format(**chain)
                for chain in self.springs(character)["stack"][-1]["spring_chain"]["chains"]]

    def test_bones_are_told_by_their_names(self) -> None:
        character = self.figure()
        for name in ("J_Sec_Hair1_01 PonyTail.001 hairback Ear_L leftear 前髪 スカート_0_1 Skirt_F "
                     "rig:Cape1 ahoge Detail Rear Gear Chair Hair_IK MCH-tail Head_tail").split():
            character["rig"]["bones"] += strand("Head", [name], [0, 0.3, 0])
        self.assertCountEqual(
            [re.sub(" .* ", " ", chain) for chain in self.chains(character)],
            ["Hair1 hair", "Tail1 tail", "J_Sec_Hair1_01 hair", "PonyTail.001 hair",
             "hairback hair", "Ear_L ears", "leftear ears", "前髪 hair", "スカート_0_1 cape",
             "Skirt_F cape", "rig:Cape1 cape", "ahoge antenna"])

    def test_each_branch_is_a_chain_and_a_hub_is_none(self) -> None:
        bones = [{"name": "body"},
                 *strand("body", ["SkirtRoot", "a", "b", "b_end"], [0, 1, 0]),
                 *strand("body", ["Tail", "fork"], [0, 1, -0.1]),
                 *strand("fork", ["left", "left2"], [0.1, 0, 0]),
                 *strand("fork", ["right"], [-0.1, 0, 0])]
        chains = self.springs({"rig": {"bones": bones}})["stack"][0]["spring_chain"]["chains"]
        self.assertEqual([(c["root_bone"], c["end_bone"], "extend_end_bone" in c) for c in chains],
                         [("a", "b_end", False), ("Tail", "fork", False), ("left", "left2", True),
                          ("right", "right", True)])

    def test_bones_that_have_springs_keep_them(self) -> None:
        character = self.figure({"spring_tree": {"root": "Hair2"}})
        self.assertEqual(self.chains(character), ["Tail1 Tail5 tail"])
        once = self.springs(character)
        done = sinew("import", self.character(once), "--auto")
        self.assertEqual(json.loads(done.stdout), once)
        self.assertIn("no springs were added", done.stderr)

    def test_the_body_keeps_a_skirt_out_of_a_lifted_leg(self) -> None:
        character = self.figure()
        character["rig"]["bones"] += strand("Hips", ["Skirt1", "Skirt2", "Skirt3"],
                                            [0.1, -0.05, 0.13])
        character["rig"]["bones"] += strand("Chest", ["Scarf1", "Scarf2"], [0, 0.1, 0])
        file = self.character(self.springs(character))
        halves = [math.radians(min(tick, 40)) / 2 for tick in range(90)]
        frames = self.frames({"tick": tick, "bones": {"LeftUpperLeg": {
            "rotation": [-math.sin(half), 0, 0, math.cos(half)]}}}
            for tick, half in enumerate(halves))
        poses = self.lines("run", file, "--frames", frames, "--space", "world")
        first, last = (pose["bones"]["Skirt3"]["translation"] for pose in (poses[0], poses[-1]))
        self.assertAlmostEqual(first[2], 0.13, delta=1e-3)
        self.assertGreater(math.dist(first, last), 0.05)


if __name__ == "__main__":
    main()
