"""Which breaks CHANGELOG.md announces. docs/compatibility.md gives the form of an entry."""

import re

from promise import GONE, Break

# Only the names before the colon count, since the upgrade step names what to use instead.
ENTRY = re.compile(r"^- ((?:`[^`]+`,?\s*)+):[ \n] *[^\s-]", re.MULTILINE)


def section(text: str, heading: str) -> str:
    """What stands under the heading, up to the next one of its rank or a higher one."""
    rank = heading.count("#")
    found = re.search(rf"^{heading} *\n(.*?)(?=^#{{1,{rank}}} |\Z)", text, re.MULTILINE | re.DOTALL)
    return found[1] if found else ""


def announced_names(changelog: str) -> set[str]:
    entries = ENTRY.findall(section(section(changelog, "## Unreleased"), "### Breaking changes"))
    return {" ".join(name.split()) for names in entries for name in re.findall("`([^`]+)`", names)}


def unannounced(breaks: list[Break], changelog: str) -> list[Break]:
    """A thing that is gone takes its parts along, as a command does its flags."""
    names = announced_names(changelog)
    parts = tuple(name + joint for name, what in breaks if what == GONE and name in names
                  for joint in ". {")
    return [each for each in breaks if each.name not in names and not each.name.startswith(parts)]
