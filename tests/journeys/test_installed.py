"""What a stranger does: install with pip, far from the checkout, and use the command line."""

import json
import os
import shutil
import sys
from contextlib import chdir
from functools import partial

import pytest

from helpers import NERLOOM, ROOT, run
from nerloom.cli import main
from nerloom.contracts.kinds import KINDS

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet"]
EXAMPLES = [ROOT / "examples/nerloom-rgcn", ROOT / "examples/nerloom-rdrop"]
NAMES = {kind: f"my-{kind}" for kind in KINDS}
FOLDERS = [*NAMES.values(), *(example.name for example in EXAMPLES)]
TEXT = "The patient was given cisplatin for breast cancer."


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """Its folder `site` has nerloom's wheel, the example plugins, and a new plugin of each kind."""
    home = tmp_path_factory.mktemp("stranger")
    for name in ("core", "plugins"):
        shutil.copytree(ROOT / name, home / "source" / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, home / "source")
    # The wheel is built from the sdist, so it lacks what .gitignore names, as a clone would.
    run(sys.executable, "-m", "build", "--no-isolation", home / "source")
    (wheel,) = home.glob("source/dist/*.whl")
    for example in EXAMPLES:
        shutil.copytree(example, home / example.name)
    with chdir(home):
        for kind, name in NAMES.items():
            with pytest.raises(SystemExit, match=r"^0$"):
                main(["new-plugin", name, "--kind", kind])
    packages = [wheel, *(home / name for name in FOLDERS)]
    run(*PIP, "install", *OFFLINE, "--target", home / "site", *packages)
    return home


@pytest.fixture
def there(home, tmp_path):
    """Runs a program in an empty folder, with `site` first on the path."""
    return partial(run, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(home / "site")})


@pytest.mark.slow
def test_the_installed_copy_has_its_models_and_templates(home, there):
    script = "import nerloom, nerloom_encoders; print(nerloom.__file__, nerloom_encoders.__file__)"
    assert there(sys.executable, "-c", script).count(str(home / "site")) == 2
    out = there(home / "site/bin/nerloom", "tag", "biomedical", "--text", TEXT)
    assert [e["label"] for e in json.loads(out)["entities"]] == ["Chemical", "Disease"]
    assert (home / "site/nerloom/display/templates/errors.html").exists()


@pytest.mark.slow
def test_each_plugin_is_listed_and_passes_its_own_tests(home, there):
    listed = json.loads(there(*NERLOOM, "plugins", "--json"))
    for kind, name in [*NAMES.items(), ("mixer", "rgcn"), ("callback", "rdrop")]:
        assert {"kind": kind, "name": name, "distribution": f"nerloom-{name}"} in listed
    tests = [home / name / "tests" for name in FOLDERS]
    assert f"{len(tests)} passed" in there(sys.executable, "-m", "pytest", *tests)


@pytest.mark.slow
def test_a_model_made_of_the_plugins_trains_and_tags(home, there, file, tmp_path):
    command = home / "site/bin/nerloom"
    there(command, "convert", home / "site/nerloom/data/sample/train.jsonl", "-o", "a.my-format")
    spec = {kind: NAMES[kind] for kind in ("segmenter", "parser", "encoder", "decoder")}
    spec |= {f"{kind}s": [NAMES[kind]] for kind in ("mixer", "refiner", "logger")}
    spec["mixers"].append("rgcn")
    spec |= {"extends": "bigru-gat", "training": {"epochs": 6, "learning_rate": 0.03}}
    file("spec.yaml", json.dumps(spec))
    splits = ["--train", "a.my-format", "--dev", "a.my-format"]
    there(command, "train", "spec.yaml", *splits, "--out", "m")

    assert float((tmp_path / "m/dev-f1.txt").read_text().split()[-1]) > 0.8
    manifest = json.loads((tmp_path / "m/model.json").read_text())
    assert manifest["plugins"]["mixers.1"]["distribution"] == "nerloom-rgcn"
    out = there(command, "tag", "m", "--text", TEXT)
    assert [e["text"] for e in json.loads(out)["entities"]] == ["cisplatin", "breast cancer"]


@pytest.mark.parametrize(
    ("name", "kind", "message"),
    [
        ("mine", "mixr", "Did you mean 'mixer'?"),
        ("../up", "mixer", "a name is a letter"),
        ("gat", "mixer", "would clash with a part of nerloom"),
        ("graph", "decoder", "would clash with a part of nerloom"),
        ("taken", "mixer", "taken exists"),
    ],
)
def test_new_plugin_refuses_a_bad_name(cli, file, name, kind, message):
    file("taken/notes.txt", "precious")
    status, _, err = cli("new-plugin", name, "--kind", kind)
    assert status == 2 and message in err


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_the_example_is_short_and_imports_only_the_public_api(example):
    lines = [line for path in example.glob("src/*/*.py") for line in path.read_text().splitlines()]
    imported = {line.split()[1] for line in lines if line.startswith(("from ", "import "))}
    assert len(lines) < 80
    assert {name for name in imported if name.split(".")[0] == "nerloom"} == {"nerloom.api"}
