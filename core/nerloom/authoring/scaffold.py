"""Writes a plugin package that is ready to install, test and publish."""

import inspect
import re
from importlib.metadata import entry_points, version
from pathlib import Path
from string import Template

from nerloom.authoring import starters
from nerloom.contracts.component import API_VERSION
from nerloom.contracts.kinds import KINDS
from nerloom.errors import NerloomError, suggest
from nerloom.files.storage import atomic
from nerloom.registry import Registry

_FILES = {
    "pyproject.toml": """\
[build-system]
requires = ["hatchling"]
build-backend = "hatchling.build"

[project]
name = "$distribution"
version = "0.1.0"
description = "The $name $kind for nerloom"
readme = "README.md"
requires-python = ">=3.11"
dependencies = ["nerloom>=$version"]

[project.optional-dependencies]
test = ["pytest"]

[project.entry-points.nerloom]
$name = "$package"

[tool.hatch.build.targets.wheel]
packages = ["src/$package"]

[tool.pytest.ini_options]
testpaths = ["tests"]
""",
    "README.md": """\
# $distribution

The `$name` $kind for nerloom.

```sh
pip install -e ".[test]"
pytest
nerloom plugins $name
$usage
```

The options are in `src/$package/__init__.py`, and the $kind is in `src/$package/$kind.py`.
To publish it: `python -m build`, then `twine upload dist/*`.
""",
    ".gitignore": "__pycache__/\ndist/\n",
    "src/$package/py.typed": "",
    "src/$package/__init__.py": '''\
"""Describes the component. Heavy imports belong in `$kind.py`, so that listing stays quick."""

${imports}from nerloom.api import Component, Options, hookimpl

NERLOOM_API = $api


$options

@hookimpl
def nerloom_components() -> list[Component]:
    factory = "$package.$kind:$title"
$description
''',
    "src/$package/$kind.py": "$component",
    "src/$package/${kind}_portable.py": "$portable",
    "tests/test_$package.py": """\
from nerloom.testing import check_component


def test_it_keeps_the_contract_of_its_kind():
    check_component("$kind", "$name")
""",
}


def new_plugin(name: str, kind: str, parent: Path) -> Path:
    """Write the package into a new folder of this name, and return that."""
    if kind not in KINDS:
        raise NerloomError(f"unknown kind {kind!r}. {suggest(kind, KINDS)}")
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9]*([-_][A-Za-z0-9]+)*", name):
        raise NerloomError(f"{name!r}: a name is a letter, then letters, digits and single - or _.")
    if (folder := parent / name).exists():
        raise NerloomError(f"{folder} exists. Choose another name, or move it away.")
    values = _values(name, kind)
    _check_free(name, kind, values["distribution"], values["package"])
    with atomic(folder) as draft:
        for file, content in _FILES.items():
            if content == "$portable" and not values["portable"]:
                continue
            path = draft / Template(file).substitute(values)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(Template(content).substitute(values), "utf-8")
    return folder


def _values(name: str, kind: str) -> dict[str, str]:
    words = re.split("[-_]", re.sub("^nerloom[-_]", "", name.lower()))
    package = "_".join(["nerloom", *words])
    title = "".join(map(str.title, words)).lstrip("0123456789").removesuffix(kind.title())

    def renamed(source: str) -> str:
        source = source.replace(starters.__name__, package).replace(
            '".starter', f'".{name.lower()}'
        )
        return source.replace("Starter", title or "My")

    options = renamed(inspect.getsource(starters.starter(kind).options))
    arguments = f'"{kind}", "{name}", factory, {renamed(f"Starter{kind.title()}")}Options'
    description, portable = f"    return [Component({arguments})]", ""
    if half := starters.starter(kind).portable:
        description = (
            f'    portable = "{renamed(str(half))}"\n'
            f"    return [Component({arguments}, portable=portable)]"
        )
        portable = renamed(_source(f"{kind}_portable"))
    key = KINDS[kind].key
    setting = f"'{key}=[{name}]'" if KINDS[kind].number == "list" else f"{key}={name}"
    train = f"nerloom train gru-scanet --data sample --out model --set {setting}"
    return {
        "name": name,
        "kind": kind,
        "package": package,
        "distribution": package.replace("_", "-"),
        "title": renamed(f"Starter{kind.title()}"),
        "version": version("nerloom"),
        "api": str(API_VERSION),
        "imports": "from pydantic import PositiveInt\n\n" if "PositiveInt" in options else "",
        "options": options,
        "component": renamed(_source(kind)),
        "portable": portable,
        "description": description,
        "usage": f"nerloom convert FILE --to {name}" if kind == "format" else train,
    }


def _source(module: str) -> str:
    return Path(starters.__file__).with_name(f"{module}.py").read_text("utf-8")


def _check_free(name: str, kind: str, distribution: str, package: str) -> None:
    owners = [e.origin for e in Registry().entries(kind) if e.component.name == name]
    owners += [p.dist.name for p in entry_points(group="nerloom", module=package) if p.dist]
    if taken := set(owners) - {distribution}:
        raise NerloomError(
            f"{name!r} would clash with a part of {min(taken)}. Choose another name."
        )
