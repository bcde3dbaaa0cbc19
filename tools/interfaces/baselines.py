"""Holds every interface against its baseline, for ./dev compatibility and ./dev baselines."""

import argparse
import json
import sys
from pathlib import Path

import c_facts
import help_text
import http_facts
import program_facts
import promise
import protocol
from help_text import output_of
from promise import Facts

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


def hold(present: dict[str, Facts], folder: Path, write: bool, accept_breaks: bool) -> int:
    files = {folder / f"{name}.json": promise.to_text(facts).encode()
             for name, facts in present.items()}
    files[folder / "protocol.binpb"] = protocol.image(SOURCE / "proto")

    if not accept_breaks:
        faults = [f"{path.name}: the baseline is missing" for path in files if not path.exists()]
        if not faults:
            faults = protocol.breaks(folder / "protocol.binpb", SOURCE / "proto")
            for name, facts in present.items():
                baseline = json.loads((folder / f"{name}.json").read_bytes())
                faults += [f"{name}: {fault}" for fault in promise.breaks(baseline, facts)]
        if faults:
            print(*faults, "These break the promise in docs/compatibility.md. If that is meant, "
                  "run ./dev baselines --accept-breaks", sep="\n", file=sys.stderr)
            return 1

    for path, content in files.items():
        if path.exists() and path.read_bytes() == content:
            continue
        if write:
            path.write_bytes(content)
            print(f"wrote {path}")
        else:
            print(f"{path} lacks some additions: ./dev baselines makes them part of the promise")
    return 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--write", action="store_true", help="bring the baselines up to date")
    parser.add_argument("--accept-breaks", action="store_true", help="even if that is a break")
    options = parser.parse_args()
    return hold(gather(SOURCE / "build"), SOURCE / "tests/compatibility/baselines", options.write,
                options.accept_breaks)


if __name__ == "__main__":
    sys.exit(main())
