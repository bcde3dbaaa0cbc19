"""The C API, as clang sees the public headers, and as nm sees the libraries.

abidiff would miss macros, and once told that a struct may grow it passes other changes to it."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any, Iterator

from help_text import output_of
from promise import Facts, Traits

Node = dict[str, Any]

# One target wherever this runs, since offsets differ between them.
CLANG = ["clang", "--target=x86_64-linux-gnu", "-ffreestanding", "-std=c11", "-xc", "-"]
PLUMBING = re.compile(r"SINEW_(\w+_H|(\w+_)?API|EXPORT|ALGEBRA|PRINTF|\w+_DECLARATIONS)")
LAYOUT = re.compile(r"^ +0 \| struct (sinew_\w+)\n(.*?)\[sizeof=(\d+)", re.MULTILINE | re.DOTALL)
MEMBER = re.compile(r"^ *(\d+) \|   ( *)(\S.*) (\w*)$", re.MULTILINE)


def comment_of(node: Node) -> str:
    return str(node.get("text", "")) + "".join(map(comment_of, node.get("inner", [])))


def enumerators(enum: Node) -> Iterator[tuple[str, Traits]]:
    value = -1
    for constant in enum["inner"]:
        if constant["kind"] == "EnumConstantDecl":
            given = [part["value"] for part in constant.get("inner", []) if "value" in part]
            value = int(given[0]) if given else value + 1
            yield constant["name"], {"value": value}


def declarations(nodes: list[Node]) -> Iterator[tuple[str, Traits]]:
    for node in nodes:
        if node["kind"] == "EnumDecl":
            yield from enumerators(node)
        elif node["kind"] in ("FunctionDecl", "TypedefDecl") and node["name"].startswith("sinew_"):
            yield node["name"], {"type": node["type"]["qualType"]}


def members(layout: str) -> Iterator[tuple[str, Traits]]:
    """The layout also spells out each member's own members; only an unnamed union's count."""
    in_union = False
    for offset, indent, kind, name in MEMBER.findall(layout):
        if not indent:
            in_union = not name
        if name and len(indent) <= 2 * in_union:
            traits = {"offset": int(offset), "type": kind}
            yield name, traits | {"in_union": True} if in_union else traits


def structs(layouts: str, nodes: list[Node]) -> Iterator[tuple[str, Traits]]:
    comments = {node.get("name"): " ".join(comment_of(node).split())
                for node in nodes if node["kind"] == "RecordDecl" and "inner" in node}
    for name, layout, size in LAYOUT.findall(layouts):
        parts = dict(members(layout))
        if next(iter(parts)) == "size":
            yield f"struct {name}", {"grows": "by size", "size_so_far": int(size)}
        elif "may add members at the end" in comments[name]:
            yield f"struct {name}", {"grows": "at the end", "size_so_far": int(size)}
        else:
            yield f"struct {name}", {"size": int(size)}
        yield from ((f"struct {name}.{member}", traits) for member, traits in parts.items())


def macros(definitions: str) -> Iterator[tuple[str, Traits]]:
    for name, parameters, body in re.findall(r"#define (SINEW_\w+)(\(.*?\))? ?(.*)", definitions):
        if PLUMBING.fullmatch(name):
            continue
        if parameters:
            yield name, {"parameters": parameters.count(",") + 1}
        elif name.endswith("_NAMES"):
            yield name, {"choices": body.strip('"').split()}
        else:
            yield name, {"text": body}


def of_headers(folders: list[Path]) -> Facts:
    headers = [f"<sinew/{path.name}>" for folder in folders
               for path in sorted(folder.glob("sinew/*.h"))]

    def clang(*options: str) -> str:
        return subprocess.run([*CLANG, *(f"-I{folder}" for folder in folders), *options],
                              input="".join(f"#include {header}\n" for header in headers),
                              stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout

    tree = clang("-fsyntax-only", "-fparse-all-comments", "-Xclang", "-ast-dump=json")
    layouts = clang("-fsyntax-only", "-Xclang", "-fdump-record-layouts-complete")
    nodes = json.loads(tree)["inner"]
    facts: Facts = {header: {} for header in headers}
    facts.update([*declarations(nodes), *structs(layouts, nodes), *macros(clang("-E", "-dM"))])
    return facts


def of_libraries(libraries: list[Path]) -> Facts:
    facts: Facts = {}
    for library in libraries:
        soname, = re.findall(r"SONAME +(\S+)", output_of("objdump", "-p", library))
        symbols = output_of("nm", "-D", "--defined-only", "--format=just-symbols", library)
        facts |= {symbol: {"library": soname} for symbol in symbols.split()}
    return facts
