"""An interface as named things with traits, and the ways in which those may change."""

import json
import math
from typing import Any, Callable, Iterator, NamedTuple

Traits = dict[str, Any]
Facts = dict[str, Traits]

GONE = "it is gone"

# Whether a trait may go from one value to another. All others must stay as they are.
MAY_CHANGE: dict[str, Callable[[Any, Any], Any]] = {
    "min": lambda old, new: new <= old,
    "max": lambda old, new: new >= old,
    "required": lambda old, new: new <= old,
    "live": lambda old, new: new >= old,
    "size_so_far": lambda old, new: new >= old,
    "choices": lambda old, new: new[:len(old)] == old,
}
# What leaving a trait out means. Any other may be added.
UNSTATED: Traits = {"min": -math.inf, "max": math.inf, "required": False, "live": False}


class Break(NamedTuple):
    name: str
    what: str

    def __str__(self) -> str:
        return f"{self.name}: {self.what}"


def changes(name: str, old: Traits, new: Traits) -> Iterator[Break]:
    new = UNSTATED | new
    for trait, was in (UNSTATED | old).items():
        now = new.get(trait)
        if now != was and not (now is not None and trait in MAY_CHANGE
                               and MAY_CHANGE[trait](was, now)):
            yield Break(name, f"its {trait} was {json.dumps(was)}, and is {json.dumps(now)}")


def intrusions(name: str, new: Traits, whole: Traits) -> Iterator[Break]:
    """The harm of a new part, such as a member, to what older programs make without it."""
    if new.get("required"):
        yield Break(name, "it is new, so it cannot be required")
    if "offset" not in new or new.get("in_union"):
        return
    if "size" in whole:
        yield Break(name, "it is new, but its struct is fixed")
    elif whole["grows"] == "by size" and new["offset"] < whole["size_so_far"]:
        yield Break(name, "it is new, but lies in padding that older programs leave unset")


def breaks(baseline: Facts, present: Facts) -> Iterator[Break]:
    for name, traits in baseline.items():
        if name in present:
            yield from changes(name, traits, present[name])
        else:
            yield Break(name, GONE)
    for name, traits in present.items():
        whole = name.rpartition(".")[0].removesuffix(".*")
        if name not in baseline and whole in baseline:
            yield from intrusions(name, traits, baseline[whole])


def to_text(facts: Facts) -> str:
    """JSON with a line for each thing, so that a diff is easy to read."""
    lines = (f"{json.dumps(name)}: {json.dumps(facts[name])}" for name in sorted(facts))
    return "{\n" + ",\n".join(lines) + "\n}\n"
