"""The JSON Schema for character files, judged by an outside validator."""

import copy
import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from typing import Iterator

from harness import PATIENCE, SOURCE, Case, Json, main, sinew

EVERY_KEY = {
    "$schema": "sinew.schema.json",
    "tick_rate": 30,
    "rig": {"bones": [{"name": "a"}, {"name": "b", "parent": "a", "translation": [0, 1, 0],
                                      "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]},
                      {"name": "c", "parent": "a"}],
            "humanoid": {"Hips": "a"}},
    "source_rig": {"file": "rig.bvh", "unit": 0.01},
    "variables": {"goal": None, "calm": 1},
    "stack": [
        {"retarget": {}},
        {"step": {"pelvis": "a", "left_foot": "b", "right_foot": "c"}},
        {"name": "gaze", "active": True, "influence": 0.5, "max_lod": 2,
         "bindings": {"target": "goal"}, "weight_overrides": [{"variable": "calm"}],
         "look_at": {"bone": "b", "forward_axis": "+x"}},
        {"property_set": "soft", "spring_tree": {"root": "a", "drag_curve": [[0, 1], [1, 0.5]]}},
    ],
    "states": {"asleep": {
        "enter": [{"tween": {"modifier": "gaze", "field": "influence", "to": 0, "duration": 1,
                             "transition": "sine", "ease": "out", "then_deactivate": True}},
                  {"tween": {"variable": "calm", "to": 0, "duration": 1}},
                  {"bind": {"modifier": "gaze", "field": "target", "variable": "goal"}}],
        "leave": [{"set": {"modifier": "gaze", "field": "influence", "value": 1}},
                  {"set": {"modifier": "gaze", "settings": {"active": True}}},
                  {"reset": {"modifier": "gaze"}}, {"play": {"modifier": "step"}}]}},
    "hitboxes": [{"name": "x", "bone": "b", "from": [0, 0, 0], "to": [0, 1, 0], "radius": 0.1}],
    "presets": [],
    "bounds": {"max_bone_offset": 1, "max_hips_offset": 1, "max_scale": 2, "max_root_speed": 9,
               "may_teleport": True, "max_lag": 1, "max_root_tilt": 90, "max_turn_speed": 9,
               "max_hips_speed": 9, "max_limb_speed": 9, "max_depth": 1, "free_joints": True},
    "clips": {"sway": {"file": "rig.bvh", "unit": 0.01, "root_motion": True, "tolerance": 0.01,
                       "markers": [{"name": "step", "time": 0}]}},
    "level": [{"name": "floor", "box": {"size": [9, 1, 9]}, "translation": [0, -0.5, 0],
               "rotation": [0, 0, 0, 1], "layers": 3},
              {"name": "ramp", "mesh": {"vertices": [[0, 0, 0], [1, 0, 0], [0, 1, 1]],
                                        "triangles": [[0, 1, 2]]}}],
    "property_sets": {"soft": {"spring_tree": {"drag": 3}}},
    "wind": {"velocity": [1, 0, 0], "gust": 1, "gust_period": 3, "seed": 7},
    "profiles": {"bare": {"stack": []}},
}


def objects_in(value: Json) -> Iterator[Json]:
    if isinstance(value, dict):
        yield value
    if isinstance(value, (dict, list)):
        for child in value.values() if isinstance(value, dict) else value:
            yield from objects_in(child)


class Schema(Case):
    def setUp(self) -> None:
        super().setUp()
        self.write("rig.bvh", "ROOT a { CHANNELS 1 Zrotation } MOTION Frames: 1 Frame Time: 1 5")

    def valid(self, files: list[Path], *options: str) -> list[bool]:
        if not shutil.which("jsonschema"):
            self.fail("there is no jsonschema; ./dev unit installs it")
        schema = self.write("schema.json", self.output("describe", "--schema", *options))
        done = subprocess.run(["jsonschema", *(f"--instance={file}" for file in files), schema,
                               "--error-format", "{file_name}\n"],
                              capture_output=True, text=True, timeout=PATIENCE)
        refused = set(done.stderr.splitlines())
        self.assertEqual(done.returncode != 0, any(str(file) in refused for file in files))
        return [str(file) not in refused for file in files]

    def files(self, characters: list[Json]) -> list[Path]:
        return [self.write(f"{i}.json", json.dumps(each)) for i, each in enumerate(characters)]

    def test_it_takes_real_characters_and_every_types_example(self) -> None:
        types = json.loads(self.output("describe"))["types"]
        header = (SOURCE / "core/include/sinew/profile.h").read_text("utf-8")
        presets = re.findall(r'"(\w+)"', re.findall("Ready-made parts:.*", header)[0])
        examples = {"rig": {"file": "rig.bvh"}, "presets": presets,
                    "stack": [{type["name"]: json.loads(type["example"])} for type in types]}
        files = [*self.files([examples]), self.mannequin()[0],
                 *SOURCE.glob("tests/cases/*/*/character.json")]
        self.assertEqual([file for file, ok in zip(files, self.valid(files)) if not ok], [])

    def test_it_and_the_loader_agree_on_a_missing_key_a_stray_key_and_a_wrong_kind(self) -> None:
        characters: list[Json] = [EVERY_KEY]
        for index, original in enumerate(objects_in(EVERY_KEY)):
            for key, value in [("stray", "x"), *((key, [[]]) for key in original)]:
                characters.append(copy.deepcopy(EVERY_KEY))
                list(objects_in(characters[-1]))[index][key] = value
        for path in [("rig",), ("rig", "bones"), ("hitboxes", 0, "radius"), ("stack", 2, "look_at"),
                     ("stack", 2, "look_at", "bone"), ("stack", 2, "influence")]:
            characters.append(copy.deepcopy(EVERY_KEY))
            holder = characters[-1]
            for step in path[:-1]:
                holder = holder[step]
            del holder[path[-1]]
        files = self.files(characters)
        loads = [sinew("inspect", file).returncode == 0 for file in files]
        self.assertTrue(loads[0])
        lenient = []
        for character, does_load, is_valid in zip(characters, loads, self.valid(files)):
            self.assertTrue(is_valid or not does_load, character)
            lenient += [character] if is_valid and not does_load else []
        # Only the world can check a binding's path, or what a "set" gives.
        self.assertEqual(len(lenient), 4, lenient)

    def test_it_holds_settings_to_their_ranges_and_choices(self) -> None:
        entries = [{"influence": 1, "look_at": {"bone": "a", "forward_axis": "-z"}},
                   {"influence": 1.1, "look_at": {"bone": "a"}},
                   {"look_at": {"bone": "a", "forward_axis": "ahead"}},
                   {"spring_chain": {"chains": [{"root_bone": "a", "end_bone": "a", "drag": 2}]}},
                   {"spring_tree": {"root": "a", "drag_curve": [[2, 0]]}},
                   {"look_at": {"bone": "a"}, "breathing": {}}]
        files = self.files([{"rig": {"file": "rig.bvh"}, "stack": [each]} for each in entries])
        self.assertEqual(self.valid(files), [True] + [False] * 5)

    def test_it_has_a_plugins_types(self) -> None:
        files = self.files([{"rig": {"file": "rig.bvh"}, "stack": [{"recoil": {"bone": "a"}}]}])
        self.assertEqual(self.valid(files), [False])
        self.assertEqual(self.valid(files, "--plugin", os.environ["SINEW_RECOIL"]), [True])


if __name__ == "__main__":
    main()
