"""Writes the generated pages of docs/reference. Run it as `make reference`.

The Python API is read from the source by griffe, so nothing here imports torch.
"""

import textwrap
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import griffe
import typer

from nerloom.authoring.reference import markdown
from nerloom.cli import app
from nerloom.registry import Entry, Registry

ROOT = Path(__file__).resolve().parent.parent
FOLDER = ROOT / "docs/reference"
NOTICE = "<!-- Written by `make reference`. Edit the docstrings, not this page. -->\n"
MODULES = {
    "nerloom": "For programs that tag, train and score.",
    "nerloom.api": "For [plugins](../guides/plugins.md), which import nothing else of nerloom.",
    "nerloom.testing": "For a plugin's tests.",
}
OTHER_TYPES = (
    "The base classes of the classes above, and the types in their signatures. "
    "You use their members, but do not import them."
)
WIDTH = 100


def pages() -> dict[str, str]:
    made = {"api.md": api(), "commands.md": commands(), "components.md": markdown(BuiltIns())}
    return {name: f"{NOTICE}{text.strip()}\n" for name, text in made.items()}


class BuiltIns(Registry):
    """nerloom's own components alone, whatever else is installed."""

    def entries(self, kind: str | None = None) -> list[Entry]:
        return [entry for entry in super().entries(kind) if entry.distribution == "nerloom"]


def commands() -> str:
    group: Any = typer.main.get_command(app)
    index = [
        (f"[`{name}`](#nerloom-{name})", command.help.splitlines()[0])
        for name, command in group.commands.items()
    ]
    intro = "`nerloom COMMAND --help` prints the same, and `nerloom --version` the version."
    blocks = ["# Commands", intro, _table(("Command", "Does"), index)]
    for name, command in group.commands.items():
        blocks += [f"## `nerloom {name}`", command.help]
        parameters = sorted(command.params, key=lambda p: p.param_type_name != "argument")
        if rows := [_parameter(p) for p in parameters if not p.hidden]:
            blocks.append(_table(("Argument or option", "Meaning"), rows))
    return "\n\n".join(blocks)


def _parameter(parameter: Any) -> tuple[str, str]:
    if parameter.param_type_name == "argument":
        words = [parameter.metavar or parameter.name.upper()]
    else:
        words = [", ".join(sorted([*parameter.opts, *parameter.secondary_opts], key=len))]
        if not parameter.is_flag:
            words.append(parameter.metavar or parameter.name.upper())
    meaning = parameter.help or ""
    if parameter.required:
        meaning += " Required."
    elif parameter.default is not None and parameter.default is not False:
        meaning += f" Default: `{parameter.default}`."
    return f"`{' '.join(words)}`", meaning


def api() -> str:
    package = griffe.load("nerloom", search_paths=[ROOT / "core"], allow_inspection=False)
    titles: dict[str, str] = {}  # by the path of each object's definition
    public, blocks = [], ["# Python API"]
    for module_name, purpose in MODULES.items():
        module = package.modules_collection[module_name]
        names = sorted(map(str, module.exports), key=str.lower)
        if "__version__" in module.members:
            purpose += " `nerloom.__version__` is the installed version."
        index = ", ".join(_link(name, f"{module_name}.{name}") for name in names)
        blocks += [f"## `{module_name}`", purpose, index]
        for name in names:
            title, target = f"{module_name}.{name}", _defined(module[name])
            blocks.append(f"### `{title}`")
            if first := titles.get(target.path):
                blocks.append(f"The same as {_link(first, first)}.")
            else:
                titles[target.path] = title
                public.append(target)
                blocks += _described(target, name)
    blocks += ["## Other types", OTHER_TYPES]
    for target in _other_types(public):
        blocks += [f"### `{target.name}`", *_described(target, target.name)]
    return "\n\n".join(filter(None, blocks))


def _other_types(public: list[Any]) -> list[Any]:
    bases = [base for target in public if target.is_class for base in target.mro()]
    found = {t.path: t for target in [*public, *bases] for t in [target, *_types_in(target)]}
    others = found.keys() - {target.path for target in public}
    return sorted((found[path] for path in others), key=lambda target: (target.name, target.path))


def _types_in(target: Any) -> Iterator[Any]:
    """nerloom's own types, in the signatures of a function or of a class's members."""
    if target.is_class:
        for member in _members(target):
            yield from _types_in(member)
        return
    parameters = target.parameters if target.is_function else ()
    for annotation in [target.annotation, *(parameter.annotation for parameter in parameters)]:
        for part in annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ():
            if isinstance(part, griffe.ExprName) and part.canonical_path.startswith("nerloom."):
                yield _defined(target.modules_collection[part.canonical_path])


def _described(target: Any, name: str) -> list[str]:
    if target.is_function:
        return [_code(_signature(target, name)), _docstring(target)]
    if not target.is_class:
        return [_code(textwrap.fill(f"{name} = {target.value}", WIDTH)), _docstring(target)]
    bases = ", ".join(map(str, target.bases))
    declared = [f"class {name}({bases})" if bases else f"class {name}"]
    if "__init__" in target.members and target["__init__"].parameters:
        declared.append(_signature(target["__init__"], name, returns=False))
    blocks = [_code("\n".join(declared)), _docstring(target)]
    if rows := [_row(member) for member in _members(target) if member.is_attribute]:
        blocks.append(_table(("Attribute", "Meaning"), rows))
    for method in (member for member in _members(target) if member.is_function):
        kinds = sorted(method.labels & {"abstractmethod", "classmethod", "staticmethod"})
        lines = [*(f"@{kind}" for kind in kinds), _signature(method, method.name)]
        blocks += [f"#### `{name}.{method.name}`", _code("\n".join(lines)), _docstring(method)]
    return blocks


def _members(target: Any) -> Iterable[Any]:
    for name, member in target.members.items():
        is_public = not name.startswith("_") and name != "model_config"  # pydantic's
        if (is_public or name == "__call__") and not member.is_alias:
            yield member


def _row(attribute: Any) -> tuple[str, str]:
    code = f"{attribute.name}: {attribute.annotation}" if attribute.annotation else attribute.name
    is_default = attribute.value is not None and "class-attribute" in attribute.labels
    if is_default and not str(attribute.value).startswith("field("):
        code += f" = {attribute.value}"
    return f"`{code}`", _docstring(attribute)


def _table(heading: tuple[str, str], rows: Iterable[tuple[str, str]]) -> str:
    cells = ([" ".join(c.split()).replace("|", r"\|") for c in row] for row in [heading, *rows])
    first, *others = (f"| {' | '.join(row)} |" for row in cells)
    return "\n".join([first, "|---|---|", *others])


def _signature(function: Any, name: str, *, returns: bool = True) -> str:
    parts: list[str] = []
    for parameter in function.parameters:
        if parameter.name in ("self", "cls"):
            continue
        stars = {"variadic positional": "*", "variadic keyword": "**"}.get(parameter.kind.value, "")
        if parameter.kind.value == "keyword-only" and not any(p.startswith("*") for p in parts):
            parts.append("*")
        annotation = f": {parameter.annotation}" if parameter.annotation else ""
        default = f" = {parameter.default}" if parameter.default and not stars else ""
        parts.append(f"{stars}{parameter.name}{annotation}{default}")
    result = f" -> {function.returns}" if returns and function.returns else ""
    if len(line := f"{name}({', '.join(parts)}){result}") <= WIDTH:
        return line
    return "\n".join([f"{name}(", *(f"    {part}," for part in parts), f"){result}"])


def _docstring(target: Any) -> str:
    """A method that has none takes that of the method which it overrides."""
    bases = target.parent.mro() if target.parent.is_class else []
    overridden = [base[target.name] for base in bases if target.name in base.members]
    return next((t.docstring.value for t in [target, *overridden] if t.docstring), "")


def _defined(member: Any) -> Any:
    return member.final_target if member.is_alias else member


def _code(text: str) -> str:
    return f"```python\n{text}\n```"


def _link(text: str, title: str) -> str:
    return f"[`{text}`](#{title.replace('.', '').lower()})"


if __name__ == "__main__":
    for name, text in pages().items():
        (FOLDER / name).write_text(text, "utf-8")
