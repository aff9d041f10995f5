"""`pip install ./small` in a new environment, far from the checkout.

To need no network, the libraries that it requires are linked in from this environment.
"""

import json
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import distribution, distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from helpers import ROOT, run
from served import in_process

pytestmark = pytest.mark.slow
TEXT = "The patient was given cisplatin for breast cancer."


def required_by(parent, seen, extras=()):
    for wanted in map(Requirement, parent.requires or ()):
        applies = (not wanted.marker or wanted.marker.evaluate({"extra": e}) for e in ["", *extras])
        if any(applies) and (canonicalize_name(wanted.name), *wanted.extras) not in seen:
            seen.add((canonicalize_name(wanted.name), *wanted.extras))
            yield (library := distribution(wanted.name))
            yield from required_by(library, seen, wanted.extras)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    home = tmp_path_factory.mktemp("small")
    venv.create(home, symlinks=True)
    site = Path(sysconfig.get_path("purelib", "venv", {"base": home}))
    pip = [sys.executable, "-m", "pip", "--disable-pip-version-check", "--quiet"]
    offline = ["--no-deps", "--no-index"]
    run(*pip, "wheel", *offline, "--no-build-isolation", ROOT / "small", cwd=home)
    (wheel,) = home.glob("*.whl")
    run(*pip, "--python", home / "bin/python", "install", *offline, "--no-compile", wheel)
    wheel.unlink()
    for library in required_by(*distributions(path=[str(site)]), set()):
        for top in {file.parts[0] for file in library.files} - {"..", "__pycache__"}:
            if not (site / top).exists():
                (site / top).symlink_to(library.locate_file(top))
    return home


def test_it_is_under_400_megabytes(small):
    (site,) = small.glob("lib/*/site-packages")
    assert 100e6 < 1024 * int(run("du", "-skL", site).split()[0]) < 400e6


def test_it_tags_and_serves(small, tmp_path):
    command = [small / "bin/nerloom"]
    tagged = json.loads(run(*command, "tag", "biomedical", "--text", TEXT, cwd=tmp_path))
    assert [entity["text"] for entity in tagged["entities"]] == ["cisplatin", "breast cancer"]
    with in_process("biomedical", command=command, cwd=tmp_path) as (_, client):
        assert client.tag(TEXT).body["documents"][0]["entities"] == tagged["entities"]


def test_it_links(small, tmp_path):
    out = run(small / "bin/nerloom", "tag", "biomedical-full", "--text", TEXT, cwd=tmp_path)
    ids = {entity["text"]: entity["concept"] for entity in json.loads(out)["entities"]}
    assert ids["cisplatin"] == "MESH:D002945"


def test_it_qualifies(small, tmp_path):
    out = run(small / "bin/nerloom", "tag", "biomedical-full", "--text", "No gout.", cwd=tmp_path)
    assert json.loads(out)["entities"][0]["attributes"] == {"negated": True}


def test_it_converts(small, file, tmp_path):
    file("a.conll", "Gout\tB-Disease\nhurts\tO\n")
    run(small / "bin/nerloom", "convert", "a.conll", "-o", "a.pubtator", cwd=tmp_path)
    assert "0\t4\tGout\tDisease" in (tmp_path / "a.pubtator").read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["train", "gru-scanet", "--data", "sample", "--out", "m"],
        ["export", "biomedical", "--out", "m"],
        ["tag", ROOT / "tests/release/a35f85e/lexical-crf", "--text", TEXT],
    ],
)
def test_a_command_that_needs_torch_says_what_to_install(small, arguments, tmp_path):
    command = [small / "bin/nerloom", *arguments]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 2 and "`pip install .`" in done.stderr
    assert "Traceback" not in done.stderr and not any(tmp_path.iterdir())
