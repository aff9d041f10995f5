"""The commands about specs and plugins. None of them imports torch."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import print_json, print_table
from nerloom.contracts.kinds import KINDS
from nerloom.documents.terminal import visible
from nerloom.errors import NerloomError, suggest


def check(spec: o.SpecName, settings: o.Settings = None, as_json: o.AsJson = False) -> None:
    """Validate a spec, or a saved model's, and show its pipeline."""
    from nerloom.contracts.component import Options
    from nerloom.model.folder import checked_spec
    from nerloom.specs.spec import POOLINGS

    resolved = checked_spec(spec, nerloom.Registry(), settings or ())
    if as_json:
        print_json(resolved.as_dict())
        return
    rows = []
    for choice in resolved.pipeline():
        if choice.kind == "decoder" and resolved.pooling != POOLINGS[0]:
            rows.append(("pooling", resolved.pooling, Options()))
        rows.append((choice.kind, choice.entry.component.name, choice.options))
    print_table(
        [
            [kind, name, " ".join(_settings(options.model_dump(mode="json")))]
            for kind, name, options in [*rows, ("training", "", resolved.training.resolved())]
        ]
    )


def plugins(
    name: Annotated[
        str | None, Argument(metavar="[NAME]", help="Show this component's options.")
    ] = None,
    as_json: o.AsJson = False,
    markdown: Annotated[bool, Option("--markdown", help="Print a reference of them all.")] = False,
) -> None:
    """List the installed components, or describe one."""
    from nerloom.authoring import reference

    registry = nerloom.Registry()
    entries = [entry for entry in registry.entries() if name in (None, entry.component.name)]
    if name and not entries:
        names = {entry.component.name for entry in registry.entries()}
        raise NerloomError(f"unknown component {name!r}. {suggest(name, names)}")
    if markdown:
        print(reference.markdown(registry), end="")
    elif as_json:
        print_json(
            [
                {"kind": c.kind, "name": c.name, "distribution": origin}
                | ({"options": c.options.model_json_schema()} if name else {})
                for c, origin in entries
            ]
        )
    elif name:
        for c, origin in entries:
            print(visible(f"{c.name}: {c.kind}, from {origin}\n{c.help}\n"))
            for option, values, default, meaning in reference.option_rows(c.options):
                print(visible(f"  {option} = {default}  ({values})\n      {meaning}"))
    else:
        print_table(
            [[c.kind, c.name, str(origin), c.help.partition("\n")[0]] for c, origin in entries]
        )
    for component, _ in entries:  # a name that two plugins offer is an error
        registry.find(component.kind, component.name)


def schema() -> None:
    """Print a JSON Schema of the spec, for editors to complete YAML with."""
    from nerloom.authoring.reference import spec_schema

    print_json(spec_schema(nerloom.Registry()))


def new_plugin(
    name: Annotated[str, Argument(metavar="NAME", help="The component's name, and its folder's.")],
    kind: Annotated[str, Option("--kind", metavar="KIND", help=f"One of: {', '.join(KINDS)}.")],
) -> None:
    """Write a plugin package that is ready to install, test and publish."""
    from nerloom.authoring import scaffold

    folder = scaffold.new_plugin(name, kind, Path())
    print(f"Wrote ./{folder}. Next: pip install -e './{folder}[test]' && pytest {folder}")


def _settings(values: dict[str, object]) -> list[str]:
    return [
        f"{key}={value if isinstance(value, str) else json.dumps(value).replace(chr(34), '')}"
        for key, value in values.items()
        if value is not None
    ]
