"""sinew describe, and types from plugins."""

import json
import os
import re
from pathlib import Path

from harness import Case, main, sinew
from scenes import figure

PLUGIN = Path(os.environ["SINEW_TEST_PLUGIN"])


class Describe(Case):
    def test_a_setting_comes_with_its_unit_default_and_range(self) -> None:
        lift, = self.lines("describe", "lift", "--plugin", PLUGIN)
        self.assertEqual(lift["settings"][1], {
            "path": "height", "kind": "number", "unit": "m", "default": 0.5, "min": 0, "max": 2,
            "required": False, "live": True, "meaning": "Up | away."})

    def test_one_type_is_its_entry_in_the_whole(self) -> None:
        whole, = self.lines("describe")
        self.assertIn("influence", [row["path"] for row in whole["common"]])
        self.assertIn(self.lines("describe", "spring_chain")[0], whole["types"])

    def test_a_server_gives_the_same_bytes(self) -> None:
        self.assertEqual(self.output("describe", "--server", self.serve()), self.output("describe"))

    def test_an_unknown_type_names_the_nearest(self) -> None:
        self.assert_fails(sinew("describe", "lookat"), 1, '"lookat"', '"look_at"')

    def test_markdown_has_settings_readouts_and_the_example(self) -> None:
        page = self.output("describe", "lift", "--markdown", "--plugin", PLUGIN)
        self.assertIn("| `bone` | bone | required |  | What rises. |\n", page)
        self.assertIn("| `height` | live number, m | 0.5 | 0 to 2 | Up \\| away. |\n", page)
        self.assertIn("| `ticks` | Ticks so far. |\n", page)
        self.assertIn('```json\n{"lift": {"bone": "Head"}}\n```\n', page)

    def test_every_type_in_the_manual_has_an_example_that_is_a_stack_entry(self) -> None:
        page = self.output("describe", "--markdown")
        examples = re.findall(r"```json\n(.*?)```", page, re.DOTALL)
        self.assertEqual([list(json.loads(example)) for example in examples],
                         [[entry["name"]] for entry in self.lines("describe")[0]["types"]])


class Plugins(Case):
    def test_its_type_runs_and_its_notices_are_printed(self) -> None:
        character = self.character(figure({"name": "up", "lift": {"bone": "Hips"}}))
        frames = self.frames([{"tick": 7}, {"tick": 8}])
        first, second = self.lines("run", character, "--frames", frames, "--plugin", PLUGIN.name,
                                   cwd=PLUGIN.parent)
        self.assertEqual(first["bones"]["Hips"]["translation"], [0, 1.5, 0])
        self.assertEqual(first["notices"],
                         [{"modifier": "up", "name": "lifted", "tick": 7, "value": 0.5}])
        self.assertNotIn("notices", second)

    def test_a_file_that_is_no_plugin_is_named(self) -> None:
        for path in self.folder / "gone.so", self.write("text.so", "no library"):
            self.assert_fails(sinew("describe", "--plugin", path), 1, path.name)
        self.assert_fails(sinew("describe", "--plugin", os.environ["SINEW_LIBRARY"]), 1,
                          "sinew_plugin_types")

    def test_a_type_cannot_be_loaded_twice(self) -> None:
        self.assert_fails(sinew("describe", "--plugin", PLUGIN, "--plugin", PLUGIN), 1, "lift")


if __name__ == "__main__":
    main()
