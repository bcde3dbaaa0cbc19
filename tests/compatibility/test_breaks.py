"""Makes each kind of break, and some harmless changes, and sees what the checks say of them."""

import contextlib
import copy
import io
import json
import shutil
import tempfile
import unittest
from pathlib import Path
from typing import Any, Callable

import baselines
import c_facts
import changelog
import help_text
import http_facts
import program_facts
import promise
import protocol
from baselines import SDK_LISTER, SOURCE
from help_text import output_of
from promise import GONE, Break, Facts

BUILD = SOURCE / "build"
HARMLESS = ""

# The text to replace, its replacement, and what the complaint must say.
Edit = tuple[str, str, str]


def replace(text: str, old: str, new: str) -> str:
    assert old in text, f"there is no {old!r} to replace"
    return text.replace(old, new)


class Case(unittest.TestCase):
    def setUp(self) -> None:
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def assert_verdict(self, faults: list[Break], wanted: str) -> None:
        if wanted == HARMLESS:
            self.assertEqual(faults, [])
        else:
            self.assertIn(wanted, "\n".join(map(str, faults)))

    def judge(self, text: str, read: Callable[[str], Facts], edits: list[Edit]) -> None:
        before = read(text)
        for old, new, wanted in edits:
            with self.subTest(old=old, new=new):
                after = read(replace(text, old, new))
                self.assert_verdict(list(promise.breaks(before, after)), wanted)

    def judge_header(self, name: str, edits: list[Edit]) -> None:
        """Edits one header, which may include only base.h."""
        ours = SOURCE / "core/include/sinew"
        (self.folder / "sinew").mkdir(exist_ok=True)
        shutil.copy(ours / "base.h", self.folder / "sinew")

        def read(text: str) -> Facts:
            (self.folder / "sinew" / name).write_text(text)
            return c_facts.of_headers([self.folder])

        self.judge((ours / name).read_text(), read, edits)


class Headers(Case):
    def test_structs_and_enums(self) -> None:
        end = "} sinew_query;"
        self.judge_header("query.h", [
            ("float radius;", "int32_t radius;", "sinew_query.radius: its type"),
            ("float radius;", "float width;", "sinew_query.radius: it is gone"),
            ("float radius;", "double extra; float radius;", "sinew_query.radius: its offset"),
            ("bool has_time;", "bool has_time, extra;", "padding"),
            (end, "double extra;" + end, HARMLESS),
            ("double distance;", "double distance, extra;", "its struct is fixed"),
            ("SINEW_QUERY_SWEEP = 1", "SINEW_QUERY_SWEEP = 3", "its value was 1, and is 3"),
            ("SINEW_QUERY_OVERLAP = 2,", "SINEW_QUERY_OVERLAP = 2, SINEW_QUERY_BOX,", HARMLESS),
            ("CONTACTS = 256", "CONTACTS = 128", "SINEW_MAX_CONTACTS"),
        ])

    def test_unions_and_macros(self) -> None:
        self.judge_header("value.h", [
            ("bool boolean;", "bool boolean; int64_t whole;", HARMLESS),
            ("bool boolean;", "bool boolean; double matrix[12];", "its size was 40"),
            ("bool boolean;", "", "sinew_value.boolean: it is gone"),
            ("#define SINEW_TEXT(t)", "#define SINEW_TEXT(t, u)", "its parameters"),
        ])

    def test_the_librarys_own_structs_and_callbacks(self) -> None:
        self.judge_header("gizmo.h", [
            ("float angle;", "float angle, extra;", HARMLESS),
            ("void *context, const", "const", "sinew_gizmo_visitor: its type"),
        ])

    def test_functions_and_lists_of_names(self) -> None:
        self.judge_header("easing.h", [
            ("float t);", "double t);", "sinew_easing: its type"),
            ("float t);", "float share); int sinew_extra(void);", HARMLESS),
            ('"in out in_out', '"out in in_out', "its choices"),
            ('in_out out_in"', 'in_out out_in extra"', HARMLESS),
        ])


class Libraries(Case):
    def test_symbols(self) -> None:
        def read(command: str) -> Facts:
            output_of("cc", "-shared", source, "-o", self.folder / "a.so", *command.split())
            return c_facts.of_libraries([self.folder / "a.so"])

        source = self.folder / "a.c"
        source.write_text("void sinew_one(void) {}\n#if MORE\nvoid sinew_two(void) {}\n#endif\n")
        self.judge("-Wl,-soname,a.so.0 -DMORE=0", read, [
            ("MORE=0", "MORE=1", HARMLESS),
            ("-DMORE=0", "-fvisibility=hidden", "sinew_one: it is gone"),
            ("a.so.0", "a.so.1", "its library"),
        ])


class Programs(Case):
    def test_flags(self) -> None:
        self.judge(output_of(BUILD / "sinewd", "--help"),
                   lambda text: program_facts.of_flags([help_text.parse("sinewd", text)]), [
            ("  --threads N", "  --workers N", "--threads: it is gone"),
            ("  --threads N", "  --extra  More.\n  --threads COUNT", HARMLESS),
            ("  --probe  ", "  --probe URL", "its takes_value"),
            ("One message (4M)", "One message (2M)", "--message-bytes: its default"),
            ("One message", "A whole message", HARMLESS),
            ("text|json", "text|logfmt", "its choices"),
        ])

    def test_settings(self) -> None:
        whole = json.loads(output_of(BUILD / "sinew", "describe"))
        before = program_facts.of_settings(whole)
        cases: list[tuple[str, dict[str, Any], str]] = [
            ("influence", {"default": 0.5}, "its default was 1"),
            ("influence", {"path": "weight"}, "influence: it is gone"),
            ("influence", {"max": 0.9}, "its max"),
            ("influence", {"live": False}, "its live"),
            ("influence", {"kind": "integer"}, "its kind"),
            ("influence", {"min": -1, "max": 2, "meaning": "Other words."}, HARMLESS),
            ("property_set", {"required": True}, "its required"),
            ("property_set", {"default": "soft"}, "its default was null"),
            ("extra", {"kind": "bool"}, HARMLESS),
            ("extra", {"kind": "bone", "required": True}, "cannot be required"),
            ("weight_overrides.*.extra", {"required": True}, "cannot be required"),
        ]
        for path, change, wanted in cases:
            rows = {row["path"]: row for row in copy.deepcopy(whole["common"])}
            rows.setdefault(path, {"path": path}).update(change)
            after = program_facts.of_settings(whole | {"common": list(rows.values())})
            with self.subTest(path=path, change=change):
                self.assert_verdict(list(promise.breaks(before, after)), wanted)

    def test_routes(self) -> None:
        (self.folder / "model.glb").touch()
        with http_facts.serving(BUILD / "sinewd", "--assets", str(self.folder)) as address:
            before = http_facts.of_routes(address)
            (self.folder / "model.glb").unlink()
            after = http_facts.of_routes(address)
        self.assert_verdict(list(promise.breaks(before, after)), "model.glb: its status was 200")

    def test_metrics(self) -> None:
        page = '# TYPE moves counter\nmoves{how="lost",worker="0"} 3\n'
        self.judge(page, http_facts.of_metrics, [
            ("moves", "trips", "moves: it is gone"),
            ("counter", "gauge", "its type"),
            ('"lost"', '"dropped"', "it is gone"),
            ('"0"} 3\n', '"1"} 4\nmoves{how="won",worker="1"} 1\n', HARMLESS),
        ])


class Sdk(Case):
    def test_exports(self) -> None:
        def read(text: str) -> Facts:
            (self.folder / "index.ts").write_text(text)
            facts: Facts = json.loads(output_of("node", SDK_LISTER, self.folder))
            return facts

        (self.folder / "package.json").write_text('{"name": "a", "exports": {".": "./index.js"}}')
        (self.folder / "tsconfig.json").write_text(
            '{"compilerOptions": {"lib": ["es5"], "types": []}, "files": ["index.ts"]}')
        before = read("export class A { rate = 0; #own = 0; go(a: number) {} stop() {} hit() {} }")
        after = read("export class A { rate = ''; go(a: number, b?: number) {} hit(a: number) {} }")
        self.assertEqual(sorted(map(str, promise.breaks(before, after))), [
            "a A.hit: its min was 0, and is 1",
            'a A.rate: its type was "number", and is "string"',
            "a A.stop: it is gone"])


class Protocol(Case):
    def test_fields(self) -> None:
        ours = Path(shutil.copytree(SOURCE / "proto", self.folder / "proto"))
        baseline, file = self.folder / "baseline.binpb", ours / "sinew/v1/event.proto"
        baseline.write_bytes(protocol.image(ours))
        text = file.read_text()
        for old, new, wanted in [
            ("[default = 17]", "[default = 18]", "default"),
            ("optional double fade = 2;", "optional float fade = 2;", "changed type"),
            ("optional double fade = 2;", "", "deleted"),
            ("double fade = 2;", "double fade = 2; optional bool extra = 99;", HARMLESS),
        ]:
            file.write_text(replace(text, old, new))
            with self.subTest(old=old, new=new):
                self.assert_verdict(protocol.breaks(baseline, ours), wanted)

    def test_each_break_has_a_name_for_the_changelog(self) -> None:
        file = self.folder / "a.proto"
        shutil.copy(SOURCE / "proto/buf.yaml", self.folder)
        text = """syntax = "proto2"; message Gone {} enum Role { A = 0; B = 1; }
                  message Swap { optional int32 kept = 1; optional double fade = 2; }"""
        file.write_text(text)
        baseline = self.folder / "baseline.binpb"
        baseline.write_bytes(protocol.image(self.folder))
        for old, new, name in [
            ("double fade", "float fade", "Swap field 2"),
            ("double fade", "double blend", "Swap field 2"),
            ("optional double fade", "repeated double fade", "Swap field 2"),
            ("optional double fade = 2;", "", "Swap field 2"),
            ("B = 1;", "", "Role value 1"),
            ("B = 1;", "C = 1;", "Role value 1"),
            ("message Gone {}", "", "Gone"),
        ]:
            file.write_text(replace(text, old, new))
            with self.subTest(old=old, new=new):
                found = protocol.breaks(baseline, self.folder)
                self.assertEqual({each.name for each in found}, {name})


def announcing(items: str) -> str:
    return f"# Changelog\n\n## Unreleased\n\n### Breaking changes\n\n{items}\n\n## 0.1.0\n"


class Changelog(unittest.TestCase):
    def test_only_an_unreleased_item_with_an_upgrade_step_announces_a_break(self) -> None:
        for text, names in [
            (announcing("- `a`: use `b`."), {"a"}),
            (announcing("- `a`, `sinew\n  run`,\n  `c`:\n  use `b`.\n- `d`: drop it."),
             {"a", "sinew run", "c", "d"}),
            (announcing("- `a`:\n- `b`\n- We broke `c`: sorry.\n- `d`:"), set()),
            (announcing("### Added\n\n- `a`: it is new."), set()),
            (announcing("") + "\n### Breaking changes\n\n- `a`: use `b`.\n", set()),
            ("## 0.1.0\n\n### Breaking changes\n\n- `a`: use `b`.\n", set()),
        ]:
            with self.subTest(text=text):
                self.assertEqual(changelog.announced_names(text), names)

    def test_a_name_covers_its_parts_only_if_it_is_gone(self) -> None:
        text = announcing("- `look`, `sinew run`, `moves`: use another.")
        wholes = [Break(name, GONE) for name in ("look", "sinew run", "moves")]
        parts = [Break(name, GONE) for name in ("look.bone", "sinew run --loop", "moves{how=lost}")]
        others = [Break("look_at", GONE), Break("look_at.bone", GONE)]
        self.assertEqual(changelog.unannounced(wholes + parts + others, text), others)
        self.assertEqual(changelog.unannounced(parts, text), parts)
        self.assertEqual(changelog.unannounced([Break("moves", "its type"), *parts], text), parts)

    def test_the_manuals_example_is_in_the_right_form(self) -> None:
        page = (SOURCE / "docs/compatibility.md").read_text("utf-8")
        example = page.partition("```md\n")[2].partition("```")[0]
        self.assertEqual(changelog.announced_names(announcing(example)), {"sinewd --threads"})


class Holding(Case):
    def hold(self, names: str, write: bool, items: str = "") -> tuple[int, str]:
        """Gives the exit status, and the names that the baseline has afterwards."""
        with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
            status = baselines.hold({"flags": {name: {} for name in names}}, self.folder, write,
                                    announcing(items))
        path = self.folder / "flags.json"
        return status, "".join(json.loads(path.read_text())) if path.exists() else ""

    def test_a_missing_baseline_fails_until_it_is_written(self) -> None:
        self.assertEqual(self.hold("a", write=False), (1, ""))
        self.assertEqual(self.hold("a", write=True), (0, "a"))
        self.assertEqual(self.hold("ab", write=False), (0, "a"))
        self.assertEqual(self.hold("ab", write=True), (0, "ab"))

    def test_a_break_passes_and_is_written_only_when_announced(self) -> None:
        self.hold("abc", write=True)
        for write in False, True:
            self.assertEqual(self.hold("bcd", write), (1, "abc"))
            self.assertEqual(self.hold("bcd", write, "- `b`: use `a`."), (1, "abc"))
            self.assertEqual(self.hold("cd", write, "- `a`: use `d`."), (1, "abc"))
        self.assertEqual(self.hold("bcd", False, "- `a`: use `d`."), (0, "abc"))
        self.assertEqual(self.hold("bcd", True, "- `a`: use `d`."), (0, "bcd"))


if __name__ == "__main__":
    unittest.main()
