"""Reads what sinew and sinewd print for --help, which they make from their tables of options."""

from __future__ import annotations

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

ENTRY = re.compile(r"  (?P<name>\S+)(?: (?P<placeholder>\S+))? +(?P<meaning>.+)")


@dataclass
class Entry:
    """An option, an operand or a command."""

    name: str
    placeholder: str
    meaning: str


@dataclass
class Help:
    command: str  # Such as "sinew run".
    usage: str  # What follows that.
    example: str
    blocks: list[str | list[Entry]]  # Paragraphs and tables, in their order.

    def entries(self) -> list[Entry]:
        return [entry for block in self.blocks if isinstance(block, list) for entry in block]


def parse_table(block: str) -> list[Entry]:
    entries = []
    for line in re.sub(r"\n {3,}", " ", block).splitlines():
        found = ENTRY.fullmatch(line)
        if not found:
            raise ValueError(f"this line of the help is not a name and a meaning: {line!r}")
        entries.append(Entry(found["name"], found["placeholder"] or "", found["meaning"]))
    return entries


def parse(command: str, text: str) -> Help:
    usage, *blocks = text.rstrip().split("\n\n")
    page = Help(command, usage.removeprefix(f"Usage: {command} "), "", [])
    for block in blocks:
        if block.startswith("Example:"):
            page.example = block.removeprefix("Example:").strip()
        else:
            page.blocks.append(parse_table(block) if block.startswith("  ") else block)
    return page


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def read(program: Path) -> list[Help]:
    """The program's own help, and then that of each of its commands."""
    top = parse(program.name, output_of(program, "--help"))
    names = [entry.name for entry in top.entries()] if top.usage.startswith("COMMAND") else []
    return [top, *(parse(f"{program.name} {name}", output_of(program, name, "--help"))
                   for name in names)]
