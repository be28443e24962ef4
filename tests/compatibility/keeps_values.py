"""Fails unless the second output of `throng inspect --json` has all the values of the first. It may have more."""

import json
import sys
from pathlib import Path


def first_loss(old: object, new: object, path: str) -> str | None:
    if isinstance(old, dict) and isinstance(new, dict):
        parts = [(value, new.get(key), f"{path}.{key}") for key, value in old.items()]
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        parts = [(value, new[index], f"{path}[{index}]") for index, value in enumerate(old)]
    else:
        return None if old == new else f"{path} was {old}, and is {new}"
    return next(filter(None, (first_loss(*part) for part in parts)), None)


old_file, new_file = (json.loads(Path(name).read_text()) for name in sys.argv[1:])
kept = {key: old_file[key] for key in ("notes", "resources", "locals", "events", "entities")}
sys.exit(first_loss(kept, new_file, "the save"))
