"""What a stranger does: install with pip, far from the checkout, and use the command line."""

import json
import os
import shutil
import sys

import pytest

from helpers import NERLOOM, ROOT, TINY_SPEC, run
from nerloom.contracts.kinds import KINDS

PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]
OFFLINE = ["--no-deps", "--no-build-isolation", "--no-index", "--quiet"]
EXAMPLE = ROOT / "examples/nerloom-rgcn"


def install(site, *requirements):
    """Into a folder that comes first on the path. Returns the settings of a process there."""
    run(*PIP, "install", *OFFLINE, "--target", site, *requirements)
    return {"cwd": site.parent, "env": os.environ | {"PYTHONPATH": str(site)}}


@pytest.fixture
def source(tmp_path):
    """A git repository of the project's files as they are now."""
    folder = tmp_path / "source"
    for name in ("core", "plugins"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for command in (["init"], ["add", "."], [*identity, "commit", "-m", "Test"]):
        run("git", *command, cwd=folder)
    return folder


@pytest.mark.parametrize("origin", ["wheel", "git"])
def test_an_installed_copy_trains_and_tags(source, origin, tmp_path, file):
    requirement = f"git+{source.as_uri()}"
    if origin == "wheel":
        run(sys.executable, "-m", "build", "--no-isolation", source)
        (requirement,) = source.glob("dist/*.whl")
    there = install(tmp_path / "site", requirement)
    file("spec.yaml", json.dumps(TINY_SPEC))
    script = (
        "import nerloom, nerloom_encoders\n"
        "nerloom.train('spec.yaml', 'sample', out='m', overrides={'training.epochs': 12})\n"
        "print(nerloom.__file__, nerloom_encoders.__file__)"
    )
    assert run(sys.executable, "-c", script, **there).count(str(tmp_path / "site")) == 2
    text = "The patient was given cisplatin for breast cancer."
    out = run(tmp_path / "site/bin/nerloom", "tag", "m", "--text", text, **there)
    assert [e["text"] for e in json.loads(out)["entities"]] == ["cisplatin", "breast cancer"]
    out = run(tmp_path / "site/bin/nerloom", "tag", "biomedical", "--text", text, **there)
    assert [e["label"] for e in json.loads(out)["entities"]] == ["Chemical", "Disease"]
    assert (tmp_path / "site/nerloom/display/templates/errors.html").exists()


def test_a_new_plugin_of_each_kind_installs_passes_its_tests_and_works(cli, tmp_path, file):
    names = {kind: f"my-{kind}" for kind in KINDS}
    for kind, name in names.items():
        assert cli("new-plugin", name, "--kind", kind).status == 0
    there = install(tmp_path / "site", *(tmp_path / name for name in names.values()))

    listed = json.loads(run(*NERLOOM, "plugins", "--json", **there))
    for kind, name in names.items():
        assert {"kind": kind, "name": name, "distribution": f"nerloom-{name}"} in listed
    assert f"{len(KINDS)} passed" in run(sys.executable, "-m", "pytest", *names.values(), **there)

    spec = {kind: names[kind] for kind in ("segmenter", "parser", "encoder", "decoder")}
    spec |= {f"{kind}s": [names[kind]] for kind in ("mixer", "refiner", "logger")}
    file("spec.yaml", json.dumps(spec | {"training": {"epochs": 3, "learning_rate": 0.05}}))
    run(
        *NERLOOM,
        "convert",
        ROOT / "core/nerloom/data/sample/train.jsonl",
        "-o",
        "a.my-format",
        **there,
    )
    splits = ["--train", "a.my-format", "--dev", "a.my-format"]
    run(*NERLOOM, "train", "spec.yaml", *splits, "--out", "m", **there)
    assert float((tmp_path / "m/dev-f1.txt").read_text().split()[-1]) > 0.8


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


def test_the_example_plugin_builds_installs_and_trains(spacy_model, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--wheel", "-o", tmp_path, EXAMPLE)
    there = install(tmp_path / "site", *tmp_path.glob("*.whl"))
    tests = shutil.copytree(EXAMPLE / "tests", tmp_path / "tests")
    assert "1 passed" in run(sys.executable, "-m", "pytest", tests, **there)

    settings = ["mixers=[rgcn]", "training.epochs=12", "training.learning_rate=0.02"]
    settings += ["encoder.embedding=32", "encoder.hidden=16"]
    flags = [part for setting in settings for part in ("--set", setting)]
    run(*NERLOOM, "train", "bigru-gat", "--data", "sample", "--out", "m", *flags, **there)
    manifest = json.loads((tmp_path / "m/model.json").read_text())
    assert manifest["plugins"]["mixers.0"]["distribution"] == "nerloom-rgcn"
    assert manifest["training"]["test"]["sample"]["f1"] > 0.8


def test_the_example_is_short_and_imports_only_the_public_api():
    lines = [line for path in EXAMPLE.glob("src/*/*.py") for line in path.read_text().splitlines()]
    imported = {line.split()[1] for line in lines if line.startswith(("from ", "import "))}
    assert len(lines) < 80
    assert {name for name in imported if name.split(".")[0] == "nerloom"} == {"nerloom.api"}
