"""The example plugin, loaded by both programs."""

import os

from harness import Case, main, parse_lines, sinew
from scenes import figure

RECOIL = os.environ["SINEW_RECOIL"]


class Recoil(Case):
    def setUp(self) -> None:
        super().setUp()
        shots = [{"play": {"modifier": "gun"}}]
        shove = [{"impulse": {"modifier": "gun", "force": [1, 0.5, 0]}}]
        self.run_it = ["run", self.character(figure({"name": "gun", "recoil": {"bone": "Head"}})),
                       "--frames", self.frames([{"tick": 0, "events": shots}, {"tick": 2},
                                                {"tick": 3, "events": shove + shots},
                                                *({"tick": tick} for tick in range(4, 30))])]

    def test_a_server_gives_the_same_bytes(self) -> None:
        offline = self.output(*self.run_it, "--plugin", RECOIL)
        self.assert_near(parse_lines(offline)[1]["bones"]["Head"]["translation"], [0, 0.4, -0.05])
        url = self.serve("tcp://127.0.0.1:0", "--plugin", RECOIL)
        self.assertEqual(self.output(*self.run_it, "--server", url), offline)
        self.assertEqual(self.output("describe", "recoil", "--server", url),
                         self.output("describe", "recoil", "--plugin", RECOIL))

    def test_a_client_cannot_bring_it_to_a_server(self) -> None:
        url = self.serve()
        self.assert_fails(sinew(*self.run_it, "--server", url), 1, '"recoil"')
        self.assertNotEqual(sinew(*self.run_it, "--server", url, "--plugin", RECOIL).returncode, 0)


if __name__ == "__main__":
    main()
