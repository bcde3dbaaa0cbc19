"""man_page.py PROGRAM SUMMARY prints the man page of sinew or sinewd, made from its help."""

import sys
from itertools import dropwhile
from pathlib import Path
from typing import Iterator

import help_text
from help_text import Help


def escape(text: str) -> str:
    """A bare hyphen is typeset as a dash, and a line that begins with a dot is a request."""
    return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")


def synopsis(page: Help) -> str:
    return f"\\fB{page.command}\\fR {escape(page.usage)}"


def body(page: Help) -> Iterator[str]:
    for block in page.blocks:
        if isinstance(block, str):
            yield from (".PP", *map(escape, block.splitlines()))
            continue
        for entry in block:
            value = f" \\fI{escape(entry.placeholder)}\\fR" if entry.placeholder else ""
            yield from (".TP", f"\\fB{escape(entry.name)}\\fR{value}", escape(entry.meaning))
    yield from (".PP", "Example:", ".RS", ".EX", escape(page.example), ".EE", ".RE")


def man_page(program: Path, summary: str) -> Iterator[str]:
    top, *commands = help_text.read(program)
    release = help_text.output_of(program, "--version").strip()
    # No date, so that two builds give the same bytes.
    yield f'.TH {program.name.upper()} 1 "" "{release}" "Sinew"'
    yield from (".SH NAME", f"{program.name} \\- {summary}")
    yield from (".SH SYNOPSIS", synopsis(top))
    yield from (".SH DESCRIPTION", *dropwhile(lambda line: line == ".PP", body(top)))
    if commands:
        yield ".SH COMMANDS"
    for page in commands:
        yield from (f".SS {page.command}", synopsis(page), *body(page))
    yield from (".SH SEE ALSO", ".BR sinewd (1)" if program.name == "sinew" else ".BR sinew (1)")


if __name__ == "__main__":
    print(*man_page(Path(sys.argv[1]).resolve(), sys.argv[2]), sep="\n")
