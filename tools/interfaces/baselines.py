"""Holds every interface against its baseline, for ./dev compatibility and ./dev baselines."""

import argparse
import json
import sys
from pathlib import Path

import c_facts
import changelog
import help_text
import http_facts
import program_facts
import promise
import protocol
from help_text import output_of
from promise import Break, Facts

SOURCE = Path(__file__).resolve().parents[2]
SDK_LISTER = SOURCE / "tests/web/exports.js"
INCLUDE_FOLDERS = "core/include", "client/c/include", "client/assets/include"
LIBRARIES = "core/libsinew.so", "client/c/libsinew-client.so", "client/assets/libsinew-assets.so"


def gather(build: Path) -> dict[str, Facts]:
    sinew, sinewd = build / "sinew", build / "sinewd"
    return {
        "headers": c_facts.of_headers([SOURCE / folder for folder in INCLUDE_FOLDERS]),
        "symbols": c_facts.of_libraries([build / library for library in LIBRARIES]),
        "flags": program_facts.of_flags(help_text.read(sinew) + help_text.read(sinewd)),
        "settings": program_facts.of_settings(json.loads(output_of(sinew, "describe"))),
        "http": http_facts.of_server(sinewd),
        "sdk": json.loads(output_of("node", SDK_LISTER, SOURCE / "client/web")),
    }


def all_breaks(present: dict[str, Facts], folder: Path) -> list[Break]:
    found = []
    if (path := folder / "protocol.binpb").exists():
        found += protocol.breaks(path, SOURCE / "proto")
    for name, facts in present.items():
        if (path := folder / f"{name}.json").exists():
            found += promise.breaks(json.loads(path.read_bytes()), facts)
    return found


def hold(present: dict[str, Facts], folder: Path, write: bool, changelog_text: str) -> int:
    files = {folder / f"{name}.json": promise.to_text(facts).encode()
             for name, facts in present.items()}
    files[folder / "protocol.binpb"] = protocol.image(SOURCE / "proto")

    if not write and (missing := [path.name for path in files if not path.exists()]):
        print("These baselines are missing:", *missing, file=sys.stderr)
        return 1
    if faults := changelog.unannounced(all_breaks(present, folder), changelog_text):
        print(*faults, "These break users' programs. If users gain by that, announce each in "
              "CHANGELOG.md, as docs/compatibility.md shows.", sep="\n", file=sys.stderr)
        return 1

    for path, content in files.items():
        if path.exists() and path.read_bytes() == content:
            continue
        if write:
            path.write_bytes(content)
            print(f"wrote {path}")
        else:
            print(f"{path} is behind: ./dev baselines makes the changes part of the promise")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--write", action="store_true", help="bring the baselines up to date")
    options = parser.parse_args()
    return hold(gather(SOURCE / "build"), SOURCE / "tests/compatibility/baselines", options.write,
                (SOURCE / "CHANGELOG.md").read_text("utf-8"))


if __name__ == "__main__":
    sys.exit(main())
