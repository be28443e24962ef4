"""Lists the public declarations in a folder of Doxygen's XML. Fields and enums' values come with their places.

A function has a line for each number of arguments that it takes, so a further parameter with a default changes no line.
"""

import re
import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


def type_of(element: ElementTree.Element) -> str:
    """Whatever is in `detail` may be renamed."""
    words = " ".join("".join(part.itertext()) for part in element.findall("type"))
    words = re.sub(r"\b(constexpr|static|friend|virtual)\b", "", words)
    return re.sub(r"detail(::\w+)+", "detail", re.sub(r" *([^\w ]) *", r"\1", words)).strip()


def calls_of(function: ElementTree.Element) -> Iterator[str]:
    ending = function.findtext("argsstring", "").rpartition(")")[2]
    if "delete" in ending:
        return
    parameters = function.findall("param")
    needed = sum(parameter.find("defval") is None for parameter in parameters)
    constness = " const" if function.get("const") == "yes" else ""
    for count in range(needed, len(parameters) + 1):
        yield f"({', '.join(map(type_of, parameters[:count]))}){constness} {type_of(function)}".rstrip()


def declarations_in(compound: ElementTree.Element) -> Iterator[str]:
    is_type = compound.get("kind") in ("class", "struct")
    name = compound.findtext("compoundname", "")
    scope = "" if compound.get("kind") == "file" else f"{name}::"
    if compound.get("prot") == "private":
        return
    if is_type:
        yield f"type {name}"
    elif compound.get("kind") == "file":
        yield f"header {name}" if name.endswith(".hpp") else ""

    fields = 0
    for member in compound.iter("memberdef"):
        if member.get("prot") != "public" or type_of(member) in ("class", "struct"):
            continue
        full_name = scope + member.findtext("name", "")
        if member.get("kind") in ("function", "friend"):
            yield from (f"function {full_name}{call}" for call in calls_of(member))
        elif is_type and member.get("kind") == "variable" and member.get("static") == "no":
            yield f"field {full_name} {fields} {type_of(member)}"
            fields += 1
        else:
            yield f"{member.get('kind')} {full_name}"
        for number, value in enumerate(member.iter("enumvalue")):
            yield f"value {full_name}::{value.findtext('name')} {number}"


trees = (ElementTree.parse(path) for path in Path(sys.argv[1]).glob("*.xml"))
lines = {line for tree in trees for compound in tree.iter("compounddef") for line in declarations_in(compound)}
print("\n".join(sorted(lines - {""})))
