"""Lists the public declarations in a folder of Doxygen's XML. Fields and the values of enums come with their places."""

import sys
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree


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
        if member.get("prot") != "public" or member.get("kind") == "friend":
            continue
        full_name = scope + member.findtext("name", "")
        if is_type and member.get("kind") == "variable" and member.get("static") == "no":
            yield f"field {full_name} {fields}"
            fields += 1
        else:
            yield f"{member.get('kind')} {full_name}"
        for number, value in enumerate(member.iter("enumvalue")):
            yield f"value {full_name}::{value.findtext('name')} {number}"


trees = (ElementTree.parse(path) for path in Path(sys.argv[1]).glob("*.xml"))
lines = {line for tree in trees for compound in tree.iter("compounddef") for line in declarations_in(compound)}
print("\n".join(sorted(lines - {""})))
