"""The line that shows long work on a terminal. The work lasts for as long as a pipe is open."""

import os
import pty
import select
import subprocess
from typing import IO

from harness import PATIENCE, SINEW, Case, main, parse_lines
from scenes import figure

ERASE = "\r\x1b[K"


class Progress(Case):
    def start(self, *arguments: object, stdout: IO[str] | None) -> "subprocess.Popen[str]":
        """Standard error is a terminal, and so is standard output unless it is given."""
        self.screen, terminal = pty.openpty()
        self.addCleanup(os.close, self.screen)
        self.seen = ""
        process = subprocess.Popen([SINEW, *map(str, arguments)], stdin=subprocess.PIPE,
                                   stdout=stdout or terminal, stderr=terminal, text=True,
                                   env={**os.environ, "TERM": "xterm"})
        os.close(terminal)
        self.addCleanup(process.wait, PATIENCE)
        self.addCleanup(process.kill)
        return process

    def wait_for(self, text: str) -> None:
        while text not in self.seen:
            self.assertTrue(select.select([self.screen], [], [], PATIENCE)[0], self.seen)
            self.seen += os.read(self.screen, 4096).decode()

    def test_it_counts_lines_and_makes_way_for_an_error(self) -> None:
        with open(self.folder / "poses", "w") as poses:
            process = self.start("run", self.character(figure()), "--frames", "-", stdout=poses)
        print('{"tick": 0}\n{"tick": 1}', file=process.stdin, flush=True)
        self.wait_for("2 lines, ")
        self.wait_for(" s, playing stdin")
        process.communicate('{"tick": 0}\n', PATIENCE)
        self.wait_for(ERASE + "sinew: stdin:3: ")
        self.assertEqual(len(parse_lines((self.folder / "poses").read_text())), 2)

    def test_it_is_erased_before_results_come_to_the_same_terminal(self) -> None:
        process = self.start("import", "/dev/stdin", "--unit", 1, stdout=None)
        self.wait_for("reading /dev/stdin")
        process.communicate("ROOT a { }", PATIENCE)
        self.wait_for('"name": "a"')
        self.assertNotIn("sinew:", self.seen[self.seen.index(ERASE + "{"):])

    def test_it_gives_the_share_of_a_known_length(self) -> None:
        clip = self.write("a.bvh", "ROOT a { CHANNELS 1 Xposition } MOTION Frames: 1 "
                                   "Frame Time: 1\n0")
        with open(os.devnull, "w") as nowhere:
            self.start("run", clip, "--clip", clip, "--unit", 1, "--duration", 1e6, "--realtime",
                       stdout=nowhere)
        self.wait_for("sinew: 0%, ")


if __name__ == "__main__":
    main()
