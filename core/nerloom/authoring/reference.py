"""What options a component has, read from its pydantic model: as a schema, a table or Markdown."""

import json
from collections.abc import Iterator
from typing import Any

from pydantic import PydanticUserError

from nerloom.contracts.component import Options
from nerloom.contracts.kinds import KEYS, KINDS
from nerloom.errors import NerloomError, log
from nerloom.registry import Entry, Registry
from nerloom.specs.choice import inner_kinds
from nerloom.specs.layers import builtin_specs
from nerloom.specs.spec import POOLINGS
from nerloom.specs.training import TrainingOptions

Schema = dict[str, Any]

_BOUNDS = {"minimum": ">=", "exclusiveMinimum": ">", "maximum": "<=", "exclusiveMaximum": "<"}


def spec_schema(registry: Registry) -> Schema:
    """The JSON Schema of a spec, with every installed component."""
    definitions: Schema = {}
    properties: Schema = {
        "extends": {
            "description": "A built-in spec or a file to start from.",
            "anyOf": [{"enum": list(builtin_specs())}, {"type": "string"}],
        }
    }
    for key, kind in KEYS.items():
        definitions[kind.name] = _kind_schema(kind.name, registry, definitions)
        one = {"$ref": f"#/$defs/{kind.name}"}
        item = {**one, "if": {"type": "object"}, "then": {"required": ["name"]}}
        properties[key] = {
            "one": one,
            "optional": {"anyOf": [one, {"type": "null"}]},
            "list": {"type": ["array", "null"], "items": item},
        }[kind.number]
    properties["pooling"] = {
        "description": "How a word's state comes from those of its pieces.",
        "enum": list(POOLINGS),
    }
    properties["labels"] = {
        "description": "Each old label's new name, or null to drop it. `*` is every other label.",
        "type": "object",
        "additionalProperties": {"type": ["string", "null"]},
    }
    properties["training"] = TrainingOptions.model_json_schema()
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "nerloom spec",
        "type": "object",
        "properties": properties,
        "additionalProperties": False,
        "$defs": definitions,
    }


def option_rows(options: type[Options]) -> list[list[str]]:
    """Each option's name, values, default and help."""
    schema = _schema(options)
    return [
        [
            name,
            _values(option, schema),
            json.dumps(option["default"]) if "default" in option else "required",
            " ".join(option.get("description", "").split()),
        ]
        for name, option in schema["properties"].items()
    ]


def markdown(registry: Registry) -> str:
    """A reference of every installed component."""
    lines = ["# Components\n", "The output of `nerloom plugins --markdown`.\n"]
    for kind in KINDS:
        if entries := _describable(registry, kind):
            lines.append(f"## {kind.title()}s\n")
        for component, distribution in entries:
            notes = [component.help]
            if component.needs_parse:
                notes.append("It needs a parser.")
            if component.extra:
                notes.append(f"It needs the extra `{component.extra}` of {distribution}.")
            lines += [f"### `{component.name}`\n", " ".join(notes) + "\n"]
            lines += _markdown_table(component.options)
    lines += ["## Training\n", f"{TrainingOptions.__doc__}\n", *_markdown_table(TrainingOptions)]
    return "\n".join(lines)


def _schema(options: type[Options]) -> Schema:
    try:
        return options.model_json_schema()
    except PydanticUserError as error:
        reason = error.message.partition(". ")[0]
        raise NerloomError(f"{options.__name__} has a type that JSON lacks: {reason}.") from None


def _describable(registry: Registry, kind: str) -> list[Entry]:
    entries = []
    for entry in registry.entries(kind):
        try:
            _schema(entry.component.options)
        except NerloomError as error:
            log.warning(
                f"the {kind} {entry.component.name!r} of {entry.origin} was left out: {error}"
            )
        else:
            entries.append(entry)
    return entries


def _markdown_table(options: type[Options]) -> Iterator[str]:
    if rows := option_rows(options):
        yield "| Option | Values | Default | Meaning |\n|---|---|---|---|"
        for name, values, default, meaning in rows:
            cells = (
                cell.replace("|", r"\|") for cell in (f"`{name}`", values, f"`{default}`", meaning)
            )
            yield f"| {' | '.join(cells)} |"
        yield ""


def _kind_schema(kind: str, registry: Registry, definitions: Schema) -> Schema:
    names, conditions = [], []
    for component, _ in _describable(registry, kind):
        prefix = f"{kind}.{component.name}."
        options = component.options.model_json_schema(ref_template=f"#/$defs/{prefix}{{model}}")
        definitions |= {prefix + name: part for name, part in options.pop("$defs", {}).items()}
        options.pop("required", None)  # the spec that this one extends may give them
        options["properties"] = {"name": {"const": component.name}} | options["properties"]
        for option, inner_kind in inner_kinds(component.options).items():
            holder, inner = options["properties"][option], {"$ref": f"#/$defs/{inner_kind}"}
            while "items" in holder:
                holder = holder["items"]
            holder |= inner
        names.append({"const": component.name, "description": component.help})
        named = {"properties": {"name": {"const": component.name}}, "required": ["name"]}
        conditions.append({"if": named, "then": options})
    name: Schema = {"anyOf": names} if names else {"not": {}}
    mapping = {"type": "object", "properties": {"name": name}, "allOf": conditions or [{}]}
    return {"anyOf": [name, mapping]}


def _values(option: Schema, root: Schema) -> str:
    if "$ref" in option:
        option = root["$defs"][option["$ref"].rpartition("/")[2]]
    if "anyOf" in option:
        return " or ".join(_values(choice, root) for choice in option["anyOf"])
    if "enum" in option:
        return ", ".join(map(str, option["enum"]))
    if option.get("type") == "array" and "items" in option:
        return f"list of {_values(option['items'], root)}"
    bounds = (f"{sign} {option[key]}" for key, sign in _BOUNDS.items() if key in option)
    return f"{option.get('format', option.get('type', 'any'))} {', '.join(bounds)}".strip()
