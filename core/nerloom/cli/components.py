"""The commands about specs and plugins. None of them imports torch."""

import json

import nerloom
from nerloom.cli import options as o
from nerloom.cli.output import print_json, print_table


def check(spec: o.SpecName, settings: o.Settings = None, as_json: o.AsJson = False) -> None:
    """Validate a spec and show its pipeline."""
    from nerloom.specs.spec import load_spec

    resolved = load_spec(spec, nerloom.Registry(), settings or ())
    if as_json:
        print_json(resolved.as_dict())
        return
    rows = [
        (c.entry.component.kind, c.entry.component.name, c.options) for c in resolved.pipeline()
    ]
    print_table(
        [
            [kind, name, " ".join(_settings(options.model_dump(mode="json")))]
            for kind, name, options in [*rows, ("training", "", resolved.training)]
        ]
    )


def plugins(as_json: o.AsJson = False) -> None:
    """List the installed components."""
    registry = nerloom.Registry()
    entries = registry.entries()
    if as_json:
        print_json(
            [
                {"kind": e.component.kind, "name": e.component.name, "distribution": e.distribution}
                for e in entries
            ]
        )
    else:
        print_table(
            [[c.kind, c.name, str(origin), c.help.partition("\n")[0]] for c, origin in entries]
        )
    for component, _ in entries:  # a name that two plugins offer is an error
        registry.find(component.kind, component.name)


def _settings(values: dict[str, object]) -> list[str]:
    return [
        f"{key}={value if isinstance(value, str) else json.dumps(value).replace(chr(34), '')}"
        for key, value in values.items()
        if value is not None
    ]
