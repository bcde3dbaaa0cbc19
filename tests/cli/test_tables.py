"""The settings tables' examples work."""

import json
import math

from harness import Case, Json, main


def examples_rig() -> Json:
    """A humanoid with every bone that an example names."""
    bones: list[tuple[str, str, float, float, float]] = [
        ("Root", "", 0, 0, 0), ("Hips", "Root", 0, 1, 0), ("Spine", "Hips", 0, 0.1, 0),
        ("Chest", "Spine", 0, 0.2, 0), ("Neck", "Chest", 0, 0.2, 0), ("Head", "Neck", 0, 0.1, 0)]
    for side, x in ("Left", 1), ("Right", -1):
        bones += [(f"{side}Eye", "Head", 0.03 * x, 0.1, 0.1),
                  (f"{side}UpperArm", "Chest", 0.2 * x, 0.15, 0),
                  (f"{side}LowerArm", f"{side}UpperArm", 0.3 * x, 0, 0),
                  (f"{side}Hand", f"{side}LowerArm", 0.25 * x, 0, 0),
                  (f"{side}UpperLeg", "Hips", 0.1 * x, -0.05, 0),
                  (f"{side}LowerLeg", f"{side}UpperLeg", 0, -0.45, 0),
                  (f"{side}Foot", f"{side}LowerLeg", 0, -0.4, 0)]
    roles = {bone[0]: bone[0] for bone in bones}
    bones += [(f"Tail{i}", f"Tail{i - 1}" if i else "Hips", 0, 0, -0.1) for i in range(5)]
    bones += [("Ear", "Head", 0.05, 0.1, 0), ("Prop", "Root", 0, 1, 0.3),
              ("LeftFootProxy", "Root", 0.1, 0.1, 0), ("RightFootProxy", "Root", -0.1, 0.1, 0)]
    return {"humanoid": roles,
            "bones": [{"name": name, "translation": place, **({"parent": parent} if parent else {})}
                      for name, parent, *place in bones]}


def stirring(tick: int) -> Json:
    nod = {"rotation": [math.sin(tick / 100), 0, 0, 1]}
    return {"tick": tick, "root": {"translation": [tick * tick / 2000, 0, 0]},
            "bones": {"Head": nod, "LeftHand": nod},
            "events": [{"hit": {"direction": [1, 0, 0]}}] * (tick == 5)}


class Tables(Case):
    def test_every_example_changes_the_pose(self) -> None:
        rig = examples_rig()
        self.write("nod.bvh", "ROOT Root { CHANNELS 1 Xrotation } MOTION Frames: 1 Frame Time: 1 9")
        clips = {name: {"file": "nod.bvh", "unit": 1} for name in ("idle", "jog")}
        step = {"name": "step", "box": {"size": [9, 0.4, 9]}}
        for kind in self.lines("describe")[0]["types"]:
            name = kind["name"]
            frames = [stirring(tick) for tick in range(30)]
            frames[9]["events"] = [{"play": {"modifier": name}}] * (name == "step")
            run = "--frames", self.frames(frames)
            rigs = {"rig": rig, **({"source_rig": rig} if name == "retarget" else {}),
                    **({"clips": clips} if name == "animate" else {}),
                    **({"level": [step]} if name == "foot_ik" else {})}
            poses = [
                self.lines("run", self.character({**rigs, "stack": [
                    {"active": active, name: json.loads(kind["example"])}]}), *run)[-1]
                for active in (True, False)]
            self.assertTrue(poses[0]["bones"] != poses[1]["bones"], name)


if __name__ == "__main__":
    main()
