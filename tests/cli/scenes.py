"""Small characters and clips whose poses can be worked out by hand."""

from harness import Json


def figure(*stack: Json, **more: Json) -> Json:
    return {
        "rig": {"bones": [
            {"name": "Hips", "translation": [0, 1, 0]},
            {"name": "Spine", "parent": "Hips", "translation": [0, 0.2, 0]},
            {"name": "Head", "parent": "Spine", "translation": [0, 0.4, 0]},
        ]},
        "stack": list(stack),
        **more,
    }


# A bone 100 units long whose root moves 30 units along x in half a second.
SLIDE_BVH = """HIERARCHY
ROOT Base
{
  OFFSET 0 0 0
  CHANNELS 6 Xposition Yposition Zposition Zrotation Xrotation Yrotation
  JOINT Top
  {
    OFFSET 0 100 0
    CHANNELS 3 Zrotation Xrotation Yrotation
    End Site
    {
      OFFSET 0 10 0
    }
  }
}
MOTION
Frames: 2
Frame Time: 0.5
0 0 0 0 0 0 0 0 0
30 0 0 0 0 0 0 0 0
"""

# The same bones in a glTF file, two metres long.
POLE_GLTF = {
    "asset": {"version": "2.0"},
    "nodes": [{"name": "Base", "children": [1]}, {"name": "Top", "translation": [0, 2, 0]}],
    "skins": [{"joints": [0, 1]}],
}
