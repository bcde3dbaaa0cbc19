"""A level on the command line: in a run, on a server, in a recording and in sinew inspect."""

import base64
import json
import re
import struct

from harness import SOURCE, Case, main, parse_lines, sinew

POST = {"rig": {"bones": [{"name": "Post"}]},
        "hitboxes": [{"name": "body", "bone": "Post", "to": [0, 2, 0], "radius": 0.3}]}
DOOR = {"name": "door", "box": {"size": [1, 2, 0.1]}, "translation": [5, 1, 3]}
AT_THE_POST = {"origin": [0, 1, 10], "direction": [0, 0, -1]}
FRAMES = [{"tick": 0},
          {"tick": 20, "events": [{"place": {"piece": "door", "translation": [0, 1, 3]}}]},
          {"tick": 40, "events": [{"shot": AT_THE_POST}, {"shot": AT_THE_POST | {"time": 0.2}},
                                  {"shot": {"origin": [7.5, 2, 0.2], "direction": [0, -1, 0]}}]}]


class Level(Case):
    def setUp(self) -> None:
        super().setUp()
        # A strip of floor along x, 3 m down, that is too long for a short message.
        points = b"".join(struct.pack("<3f", i // 2, 0, i % 2) for i in range(4000))
        self.map = self.write("map.gltf", json.dumps({
            "asset": {"version": "2.0"}, "nodes": [{"mesh": 0, "translation": [0, -3, 0]}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
            "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4000, "type": "VEC3"}],
            "bufferViews": [{"buffer": 0, "byteLength": len(points)}],
            "buffers": [{"uri": "data:;base64," + base64.b64encode(points).decode()}]}))
        self.file = self.character(POST | {"level": [DOOR, {"name": "map", "file": "map.gltf"}]})

    def test_a_server_and_its_recording_give_the_bits_of_a_local_run(self) -> None:
        run = ["run", self.file, "--frames", self.frames(FRAMES)]
        local = self.output(*run)
        door, body, floor = parse_lines(local)[-1]["hits"]
        self.assertEqual((door["piece"], body["hitbox"]), ("door", "body"))
        self.assertEqual(floor, {"piece": "map", "point": [7.5, -3, 0.2], "normal": [0, 1, 0],
                                 "distance": 5})
        tapes = self.folder / "tapes"
        tapes.mkdir()
        server = self.serve("tcp://127.0.0.1:0", "--message-bytes=4096", f"--record={tapes}")
        self.assertEqual(self.output(*run, "--server", server), local)
        replayed = self.output("replay", *tapes.iterdir())
        self.assertEqual(replayed.replace('"character":1,', ""), local)

    def test_the_example_of_the_manual_prints_what_it_says(self) -> None:
        page = (SOURCE / "docs/level.md").read_text("utf-8")
        file, frames, hits = re.findall(r"```json\n(.*?)```", page, re.DOTALL)[:3]
        lines = self.lines("run", self.write("door.json", file),
                           "--frames", self.write("shots.jsonl", frames))
        self.assertEqual([line["hits"] for line in lines if "hits" in line], parse_lines(hits))

    def test_a_run_takes_a_level_from_another_file(self) -> None:
        post = self.write("post.json", json.dumps(POST))
        for level, piece in ((self.map, "level"), (self.file, "map")):
            (line,) = self.lines("run", post, "--level", level, "--frames",
                                 self.frames([{"tick": 0, "events": FRAMES[2]["events"][2:]}]))
            self.assertEqual(line["hits"][0]["piece"], piece)

    def test_a_bad_piece_and_a_bad_place_are_named(self) -> None:
        frames = self.frames([{"tick": 0, "events": [{"place": {"piece": "dor"}}]}])
        self.assert_fails(sinew("run", self.file, "--frames", frames),
                          1, "frames.jsonl:1", '"door"')
        ramp = {"name": "ramp", "mesh": {"vertices": [[0, 0, 0]], "triangles": [[0, 0, 1]]}}
        file = self.character(POST | {"level": [ramp]})
        self.assert_fails(sinew("run", file, "--frames", frames), 1, "level.ramp.mesh.triangles.0")

    def test_inspect_lists_the_pieces(self) -> None:
        self.assertIn("Pieces of the level: 2\n  door: a box of 1 x 2 x 0.1 m, layers 1\n"
                      "  map: 3998 triangles, within 1999 x 0 x 1 m, layers 1\n",
                      self.output("inspect", self.file))

    def test_inspect_finds_foot_ik_out_of_order(self) -> None:
        rig = json.loads(self.output("demo", "--print-character"))["rig"]
        feet = {"name": "feet", "foot_ik": {}}
        lean = {"name": "lean", "look_at": {"bone": "Hips"}}
        gaze = {"name": "gaze", "look_at": {"bone": "Head"}}
        for stack, verdict in (([feet, lean], 'Move "feet"'), ([gaze, feet], 'Move "gaze"'),
                               ([lean, feet, gaze], "None found")):
            file = self.character({"rig": rig, "stack": stack})
            self.assertIn(verdict, self.output("inspect", file))


if __name__ == "__main__":
    main()
