"""All that a program can name in nerloom, as lines that a later release may only add to."""

import inspect

import typer

import nerloom
from nerloom import api, testing
from nerloom.authoring.reference import spec_schema
from nerloom.cli import app
from nerloom.contracts import hooks
from nerloom.specs.layers import builtin_specs
from nerloom.studies.study import Study


def surface():
    return sorted({*_python(), *_commands(), *_keys()})


def _python():
    for module in (nerloom, api, testing):
        for name in module.__all__:
            yield from _described(f"{module.__name__}.{name}", getattr(module, name))
    for name, hook in vars(hooks).items():
        if name.startswith("nerloom_"):
            yield from _described(name, hook)


def _described(path, value):
    yield path
    if not getattr(value, "__module__", "").startswith("nerloom"):
        return
    if inspect.isfunction(value):
        for place, parameter in enumerate(inspect.signature(value).parameters.values()):
            by_place = f" at {place}" if parameter.kind == parameter.POSITIONAL_OR_KEYWORD else ""
            yield f"{path}({parameter.name}{by_place})"
    elif inspect.isclass(value):
        ours = [base for base in value.__mro__ if base.__module__.startswith("nerloom")]
        names = {name for base in ours for name in [*vars(base), *inspect.get_annotations(base)]}
        for name in names:
            if name == "__init__" or not name.startswith("_"):
                yield from _described(f"{path}.{name}", getattr(value, name, None))


def _commands():
    for name, command in typer.main.get_command(app).commands.items():
        for parameter in command.params:
            yield from (f"{name} {flag}" for flag in parameter.opts if flag.startswith("-"))


def _keys():
    registry = nerloom.Registry()
    schema = spec_schema(registry)["properties"]
    yield from (f"spec {key}" for key in schema)
    yield from (f"spec training.{key}" for key in schema["training"]["properties"])
    yield from (f"built-in spec {name}" for name in builtin_specs())
    yield from (f"study {key}" for key in Study.model_fields)
    for component, _ in registry.entries():
        yield f"{component.kind} {component.name}"
        for option in component.options.model_fields:
            yield f"{component.kind} {component.name}.{option}"
