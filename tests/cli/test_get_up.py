"""The example of getting up from a ragdoll's fall."""

import os
import re
import subprocess

from harness import PATIENCE, Case, main


class GetUp(Case):
    def test_each_way_of_lying_gets_its_clip_and_a_smooth_return(self) -> None:
        lines = subprocess.run([os.environ["SINEW_GET_UP"]], capture_output=True, check=True,
                               text=True, timeout=PATIENCE).stdout.splitlines()
        self.assertEqual([line.split()[0] for line in lines],
                         2 * ["resting", "plays", "animated", "stands,"])
        self.assertEqual(re.findall(r"rise_\w+", " ".join(lines)),
                         ["rise_from_back", "rise_from_front"])
        figures = [[float(number) for number in re.findall(r"-?\d+\.\d+", line)] for line in lines]
        self.assertLess(figures[1][1], -0.3)
        for resting, _, animated, stands in figures[:4], figures[4:]:
            self.assertLess(resting[1], 0.3)
            self.assertLess(animated[0], 3)
            self.assertLess(animated[2], 4)
            self.assertGreater(stands[0], 1.4)


if __name__ == "__main__":
    main()
