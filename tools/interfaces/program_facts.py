"""The programs' flags and the modifiers' settings, as the programs themselves list them."""

import re
from typing import Any

from help_text import Entry, Help
from promise import Facts, Traits

# A value in brackets at the end, such as "(4M).". Several words there are prose.
DEFAULT = re.compile(r"\((\S+(?: and \S+)?)\)\.$")
ROW_TRAITS = "kind", "unit", "default", "min", "max", "choices", "required", "live"


def flag_traits(entry: Entry) -> Traits:
    traits: Traits = {"takes_value": bool(entry.placeholder)}
    if "|" in entry.placeholder:
        traits["choices"] = entry.placeholder.split("|")
    if default := DEFAULT.search(entry.meaning):
        traits["default"] = default[1]
    if variable := re.search(r"Also (SINEW_\w+)", entry.meaning):
        traits["variable"] = variable[1]
    if "Repeatable" in entry.meaning:
        traits["repeatable"] = True
    return traits


def of_flags(pages: list[Help]) -> Facts:
    facts: Facts = {}
    for page in pages:
        for entry in page.entries():
            name = "OPERAND" if entry.name.isupper() else entry.name
            facts[f"{page.command} {name}"] = flag_traits(entry)
    return facts


def of_settings(description: dict[str, Any]) -> Facts:
    """Takes what sinew describe prints."""
    tables = {"common": description["common"]}
    tables |= {kind["name"]: kind["settings"] for kind in description["types"]}
    facts: Facts = {}
    for name, rows in tables.items():
        facts[name] = {}
        for row in rows:
            stated = {trait: row[trait] for trait in ROW_TRAITS if trait in row}
            # Having no default is a promise too.
            facts[f"{name}.{row['path']}"] = stated | {"default": row.get("default")}
    return facts
