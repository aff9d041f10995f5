"""YAML as plain values, with the line that each came from."""

from pathlib import Path
from typing import Any

from nerloom.errors import NerloomError

Key = tuple[str | int, ...]
"""The path to a value, such as ("mixers", 1, "layers")."""

MAX_BYTES = 1_000_000
MAX_VALUES = 100_000
MAX_DEPTH = 30


def read(path: Path, name: str) -> tuple[dict[str, Any], dict[Key, str]]:
    """`parse` for a file that holds a mapping."""
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise NerloomError(f"{path}: a spec or study may be at most {MAX_BYTES:,} bytes.")
    try:
        values, places = parse(content.decode("utf-8-sig"), name)
    except UnicodeDecodeError:
        raise NerloomError(f"{path}: not UTF-8 text. Save it as UTF-8.") from None
    if not isinstance(values, dict):
        raise NerloomError(f"{path}:1: expected lines of `key: value`.")
    return values, places


def parse(text: str, name: str) -> tuple[Any, dict[Key, str]]:
    """The values in a YAML text, and for each path its place, as `name:line`."""
    # Here, as reading and converting files need no YAML.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError
    from ruamel.yaml.nodes import MappingNode, Node, SequenceNode

    places: dict[Key, str] = {}
    budget = MAX_VALUES

    # Walking the nodes first stops an alias bomb before anything expands it.
    def walk(node: Node, key: Key, line: int) -> None:
        nonlocal budget
        budget -= 1
        if budget < 0 or len(key) > MAX_DEPTH:
            raise RecursionError
        places[key] = f"{name}:{line + 1}"
        if isinstance(node, MappingNode):
            for label, child in node.value:
                if not isinstance(label.value, str):
                    raise NerloomError(f"{name}:{label.start_mark.line + 1}: a key must be a name.")
                walk(child, (*key, label.value), label.start_mark.line)
        elif isinstance(node, SequenceNode):
            for index, child in enumerate(node.value):
                walk(child, (*key, index), child.start_mark.line)

    try:
        if root := YAML(typ="safe", pure=True).compose(text):
            walk(root, (), root.start_mark.line)
        return YAML(typ="safe", pure=True).load(text), places
    except RecursionError:
        raise NerloomError(
            f"{name}: with its aliases expanded it has over {MAX_VALUES:,} values "
            f"or {MAX_DEPTH} levels, which is the limit."
        ) from None
    except (YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{name}:{mark.line + 1}" if mark else name
        problem = getattr(error, "problem", None) or error
        raise NerloomError(f"{place}: not valid YAML: {problem}") from None
