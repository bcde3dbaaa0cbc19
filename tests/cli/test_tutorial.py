"""Follows docs/tutorial.md in a shell, and compares what each command prints with the page."""

import os
import re
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from harness import PATIENCE, SINEW, SINEWD, SOURCE, Case, main

BLOCK = re.compile(r"(?:Save\sthis\sas\s`(\S+)`:\n\n)?^```(\w+)\n(.*?)^```", re.M | re.S)
# A command goes on over indented lines, and its output up to the next command.
COMMAND = re.compile(r"^\$ (.*\n(?: .*\n)*)((?:[^$].*\n)*)", re.M)
DONE = "the command ended with "


class Tutorial(Case):
    def setUp(self) -> None:
        super().setUp()
        path = f"{Path(SINEW).parent}:{Path(SINEWD).parent}:{os.environ['PATH']}"
        self.shell = self.enterContext(subprocess.Popen(
            ["timeout", str(PATIENCE), "bash", "-o", "pipefail"], cwd=self.folder,
            env=os.environ | {"PATH": path}, stdin=subprocess.PIPE, stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT, encoding="utf-8", start_new_session=True))
        self.addCleanup(self.stop_shell)

    def stop_shell(self) -> None:
        with suppress(ProcessLookupError):
            os.killpg(self.shell.pid, signal.SIGTERM)

    def enter(self, text: str) -> None:
        self.shell.stdin.write(text)
        self.shell.stdin.flush()

    def printed_by(self, command: str) -> str:
        self.enter(command)
        if command.endswith("&\n"):
            return self.shell.stdout.readline()
        self.enter(f"echo {DONE}$?\n")
        printed = ""
        while (line := self.shell.stdout.readline()) and not line.startswith(DONE):
            printed += line
        self.assertEqual(line, f"{DONE}0\n", command + printed)
        return printed

    def test_each_command_prints_what_the_page_shows(self) -> None:
        page = (SOURCE / "docs/tutorial.md").read_text("utf-8")
        ran = 0
        for name, language, text in BLOCK.findall(page):
            if name:
                self.write(name, text)
            for command, shown in COMMAND.findall(text) if language == "console" else []:
                self.assertEqual(self.printed_by(command), shown, command)
                ran += 1
        self.assertGreater(ran, 0)
        self.assertEqual(ran, page.count("\n$ "))


if __name__ == "__main__":
    main()
