"""The .proto files, which buf judges by the rules in their buf.yaml."""

import json
import re
import subprocess
from pathlib import Path

from promise import Break

BUF = Path(__file__).resolve().parents[2] / "client/web/node_modules/.bin/buf"
FOUND_BREAKS = 100  # buf's exit status.
PART = re.compile(r'(field|value) "(-?\d+)".*? on (?:message|enum) "([^"]+)"', re.IGNORECASE)


def image(folder: Path) -> bytes:
    return subprocess.run([BUF, "build", folder, "--exclude-source-info", "-o", "-#format=binpb"],
                          stdout=subprocess.PIPE, check=True).stdout


def name_in(complaint: str) -> str:
    """buf names what broke only in its prose, and a renamed field only by its number."""
    if part := PART.search(complaint):
        return f"{part[3]} {part[1].lower()} {part[2]}"
    return complaint.split('"')[1] if '"' in complaint else complaint


def breaks(baseline: Path, folder: Path) -> list[Break]:
    done = subprocess.run([BUF, "breaking", folder, "--against", baseline, "--error-format=json"],
                          stdout=subprocess.PIPE, encoding="utf-8")
    if done.returncode != FOUND_BREAKS:
        done.check_returncode()
    complaints = [json.loads(line)["message"] for line in done.stdout.splitlines()]
    return [Break(name_in(complaint), complaint) for complaint in complaints]
