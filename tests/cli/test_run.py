"""sinew run and sinew import."""

import json
import math
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

from harness import PATIENCE, SINEW, Case, Json, main, parse_lines, sinew
from scenes import POLE_GLTF, SLIDE_BVH, figure

HEAD = {"name": "skull", "bone": "Head", "from": [0, -0.05, 0], "to": [0, 0.05, 0], "radius": 0.1}


def shot(x: float, **more: Json) -> Json:
    return {"shot": {"origin": [x, 1.6, 5], "direction": [0, 0, -1], **more}}


class Frames(Case):
    def play(self, character: Json, frames: list[Json], *more: str) -> list[Json]:
        return self.lines("run", self.character(character), "--frames", self.frames(frames), *more)

    def test_each_frame_gives_the_newest_tick_with_every_bone(self) -> None:
        lines = self.play(figure(tick_rate=10), [{"time": t} for t in (0.25, 0.29, 0.5)])
        self.assertEqual([(line["tick"], line["time"]) for line in lines],
                         [(2, 0.2), (2, 0.2), (5, 0.5)])
        self.assertEqual(list(lines[0]), ["time", "tick", "bones"])
        self.assertEqual(list(lines[0]["bones"]), ["Hips", "Spine", "Head"])
        self.assertEqual(lines[0]["bones"]["Head"],
                         {"translation": [0, 0.4, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1]})

    def test_world_space_keeps_its_precision_far_from_the_origin(self) -> None:
        quarter_turn = [0, 0, math.sqrt(0.5), math.sqrt(0.5)]
        root = {"translation": [1e7 + 0.001, 0, 0], "rotation": quarter_turn, "scale": [2, 2, 2]}
        line, = self.play(figure(), [{"time": 0, "root": root}], "--space", "world")
        self.assert_near(line["bones"]["Head"]["translation"], [1e7 + 0.001 - 3.2, 0, 0])
        self.assert_near(line["bones"]["Head"]["rotation"], quarter_turn)
        self.assert_near(line["bones"]["Head"]["scale"], [2, 2, 2])

    def test_a_long_gap_is_reported(self) -> None:
        lines = self.play(figure(), [{"time": 0}, {"time": 3}, {"time": 3.5}])
        self.assertEqual([line.get("skipped_ticks") for line in lines], [None, 120, None])

    def test_each_shot_gets_a_hit_a_miss_or_an_error(self) -> None:
        frames: list[Json] = [{"tick": tick} for tick in range(91)]
        frames[90]["events"] = [shot(0), shot(1), shot(0, time=0.01)]
        lines = self.play(figure(hitboxes=[HEAD]), frames)
        hit, miss, too_old = lines[90]["hits"]
        self.assertEqual((hit["hitbox"], hit["bone"]), ("skull", "Head"))
        self.assert_near(hit["point"] + hit["normal"] + [hit["distance"]],
                         [0, 1.6, 0.1, 0, 0, 1, 4.9], 1e-3)
        self.assertIsNone(miss)
        self.assertEqual(list(too_old), ["error"])
        self.assertNotIn("hits", lines[89])

    def test_any_name_comes_back_as_it_was(self) -> None:
        names = ['say "hi"', "back\\slash", "髪/🦴", "{", "%s"]
        line, = self.play({"rig": {"bones": [{"name": name} for name in names]}}, [{"time": 0}])
        self.assertEqual(list(line["bones"]), names)

    def test_a_pipe_is_answered_line_by_line(self) -> None:
        for place in (), ("--server", self.serve()):
            command = [SINEW, "run", str(self.character(figure())), "--frames", "-", *place]
            with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                                  text=True) as run:
                assert run.stdin and run.stdout
                watchdog = threading.Timer(PATIENCE, run.kill)
                self.addCleanup(watchdog.cancel)
                watchdog.start()
                for tick in range(3):
                    print(json.dumps({"tick": tick}), file=run.stdin, flush=True)
                    self.assertEqual(json.loads(run.stdout.readline())["tick"], tick)
            self.assertEqual(run.returncode, 0)

    def test_a_frames_file_without_frames_is_remarked_on(self) -> None:
        done = sinew("run", self.character(figure()), "--frames", self.write("none.jsonl", "\n"))
        self.assert_fails(done, 0, "none.jsonl: holds no frames")


class Clips(Case):
    def setUp(self) -> None:
        super().setUp()
        self.slide = self.write("slide.bvh", SLIDE_BVH)
        self.pole = self.write("pole.gltf", json.dumps(POLE_GLTF))

    def height(self, *arguments: object) -> list[float]:
        return [self.lines("run", *arguments)[0]["bones"]["Top"]["translation"][1]]

    def test_a_clip_plays_from_zero_up_to_and_including_its_end(self) -> None:
        lines = self.lines("run", self.slide, "--clip", self.slide, "--unit", 0.01)
        self.assertEqual([line["tick"] for line in lines], list(range(31)))
        for line in lines:
            self.assert_near(line["bones"]["Base"]["translation"], [0.6 * line["time"], 0, 0])

    def test_a_duration_cuts_it_short_or_holds_its_last_key(self) -> None:
        for seconds, last_tick in (0, 0), (0.11, 6), (2.05, 123):
            lines = self.lines("run", self.slide, "--clip", self.slide, "--unit", 0.01,
                               "--duration", seconds)
            self.assertEqual(lines[-1]["tick"], last_tick)
        self.assert_near(lines[-1]["bones"]["Base"]["translation"], [0.3, 0, 0])

    def test_the_unit_of_a_clip_leaves_a_character_of_another_kind_alone(self) -> None:
        walk = self.frames([{"time": 0}])
        self.assert_near(self.height(self.pole, "--frames", walk, "--unit", 0.25), [0.5])
        self.assert_near(self.height(self.pole, "--clip", self.slide, "--unit", 0.02), [2])
        self.assert_near(self.height(self.pole, "--clip", self.slide, "--unit", 0.005,
                                     "--character-unit", 0.25), [0.5])
        twin = self.write("TWIN.BVH", SLIDE_BVH)
        self.assert_near(self.height(twin, "--clip", self.slide, "--unit", 0.03), [3])

    def test_a_guessed_unit_is_reported(self) -> None:
        done = sinew("import", self.slide)
        self.assertEqual(done.returncode, 0)
        self.assertRegex(done.stderr, r"slide\.bvh.*unit")

    def test_an_imported_file_plays_as_its_source_does(self) -> None:
        imported = self.write("slide.json", self.output("import", self.slide, "--unit", 0.01))
        self.assertEqual(self.output("run", imported, "--clip", self.slide, "--unit", 0.01),
                         self.output("run", self.slide, "--clip", self.slide, "--unit", 0.01))

    def test_import_fits_hitboxes_when_asked(self) -> None:
        rig = json.loads(self.output("demo", "--print-character"))["rig"]
        bare = self.character({"rig": rig})
        self.assertFalse(json.loads(self.output("import", bare)).get("hitboxes"))
        fitted = json.loads(self.output("import", bare, "--hitboxes"))["hitboxes"]
        self.assertIn("Head", [hitbox["bone"] for hitbox in fitted])


class Server(Case):
    def test_it_gives_the_same_bytes_as_a_local_world(self) -> None:
        character, walk = self.mannequin()
        frames = parse_lines(walk.read_text("utf-8"))
        frames += [{"time": 100, "root": {"translation": [0, 0, 0]},
                    "events": [shot(0, strength=20), shot(9), shot(0, time=1)]}, {"time": 100.1}]
        command = ["run", character, "--frames", self.frames(frames)]
        tcp, unix = self.serve(), self.serve(f"unix://{self.folder}/socket")
        for space in "local", "world":
            offline = self.output(*command, "--space", space)
            self.assertIn('"hits":[{"hitbox"', offline)
            for place in [tcp], [unix], [tcp, "--room", space]:
                served = self.output(*command, "--space", space, "--server", *place)
                self.assertTrue(served == offline, place)

    def test_different_characters_can_share_a_room(self) -> None:
        url, frames = self.serve(), self.frames([{"time": 0}])

        def bones_of(name: str) -> list[str]:
            path = self.write(f"{name}.json", json.dumps({"rig": {"bones": [
                {"name": name, "translation": [0, int(name), 0]}]}}))
            line, = self.lines("run", path, "--frames", frames, "--server", url, "--room", "r")
            return [str(bone["translation"][1]) for bone in line["bones"].values()]

        names = [str(number) for number in range(16)]
        with ThreadPoolExecutor(len(names)) as pool:
            self.assertEqual(list(pool.map(bones_of, names)), [[name] for name in names])

    def test_one_that_is_not_there_is_named(self) -> None:
        url = f"unix://{self.folder}/nobody"
        done = sinew("run", self.character(figure()), "--frames", self.frames([]), "--server", url)
        self.assert_fails(done, 1, url)


class Refusals(Case):
    def refusal(self, character: Json, frames: str, *words: str, lines_before: int = 0) -> None:
        """A server must refuse in the very words of a local world."""
        self.character(character)
        self.write("frames.jsonl", frames)
        command = ["run", "character.json", "--frames", "frames.jsonl", "--space", "world"]
        offline = sinew(*command, cwd=self.folder)
        self.assert_fails(offline, 1, *words)
        self.assertEqual(len(parse_lines(offline.stdout)), lines_before)
        served = sinew(*command, "--server", self.serve(), cwd=self.folder)
        self.assertEqual((served.returncode, served.stdout, served.stderr),
                         (1, offline.stdout, offline.stderr))

    def test_a_missing_file_is_named(self) -> None:
        self.character(figure())
        for arguments in ("gone --frames -", "character.json --frames gone",
                          "character.json --clip gone"):
            done = sinew("run", *arguments.split(), cwd=self.folder)
            self.assert_fails(done, 1, "gone", "No such file")

    def test_a_bad_setting_names_the_file_the_field_and_the_nearest_bone(self) -> None:
        self.refusal(figure({"name": "gaze", "look_at": {"bone": "Haed"}}), "",
                     "character.json: stack.gaze", "bone", '"Haed"', '"Head"')

    def test_a_line_that_is_not_json_is_named(self) -> None:
        self.refusal(figure(), '{"time": 0}\n\n{"time": }\n', "frames.jsonl:3", lines_before=1)

    def test_a_frame_that_the_world_refuses_names_its_line_and_field(self) -> None:
        self.refusal(figure(), '{"time": 1}\n\n{"time": 0.5}\n{"time": 2}\n',
                     "frames.jsonl:3: time: ", lines_before=1)

    def test_a_result_that_overflows_is_an_error_and_never_printed(self) -> None:
        bones = [{"name": f"b{i}", "scale": [1e6] * 3, **({"parent": f"b{i - 1}"} if i else {})}
                 for i in range(8)]
        self.refusal({"rig": {"bones": bones}}, '{"time": 0}\n', "frames.jsonl:1", "too large")

    def test_standard_input_is_named_alike_by_reader_and_world(self) -> None:
        command = ["run", self.character(figure()), "--frames", "-"]
        places = {sinew(*command, input='{"time": 1}\n' + line).stderr.partition(":2")[0]
                  for line in ('{"time": 0}', '{"tmie": 2}')}
        self.assertEqual(len(places), 1, places)

    def test_unknown_kernels_are_refused_by_name(self) -> None:
        self.assert_fails(sinew("demo", simd="mmx"), 1, "SINEW_SIMD", "mmx")


class Compact(Case):
    def test_no_joint_is_further_off_than_the_precision_here_or_through_a_server(self) -> None:
        character, frames = self.mannequin()
        run = ["run", character, "--frames", frames, "--space", "world"]
        url = self.serve()
        exact = self.lines(*run)
        for precision in 0.01, 0.001:
            rounded = self.lines(*run, "--precision", precision, "--server", url)
            self.assertEqual(rounded, self.lines(*run, "--precision", precision))
            self.assertEqual([line["time"] for line in rounded], [line["time"] for line in exact])
            worst = max(math.dist(bone["translation"], line["bones"][name]["translation"])
                        for line, other in zip(exact, rounded)
                        for name, bone in other["bones"].items())
            self.assertTrue(precision / 20 < worst <= precision, worst)
        report = self.lines("load", character, "--frames", frames, "--server", url, "--characters",
                            3, "--seconds", 0.1, "--precision", 0.001, "--send-precision", 0.001)[0]
        self.assertEqual((report["character_frames"], report["errors"]), (18, 0))


if __name__ == "__main__":
    main()
