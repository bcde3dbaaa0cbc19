"""The .proto files, which buf judges by the rules in their buf.yaml."""

import subprocess
from pathlib import Path

BUF = Path(__file__).resolve().parents[2] / "client/web/node_modules/.bin/buf"
FOUND_BREAKS = 100  # buf's exit status.


def image(folder: Path) -> bytes:
    return subprocess.run([BUF, "build", folder, "--exclude-source-info", "-o", "-#format=binpb"],
                          stdout=subprocess.PIPE, check=True).stdout


def breaks(baseline: Path, folder: Path) -> list[str]:
    done = subprocess.run([BUF, "breaking", folder, "--against", baseline],
                          stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode != FOUND_BREAKS:
        done.check_returncode()
    return done.stdout.splitlines()
