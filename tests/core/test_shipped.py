"""Plugins ship specs and named corpora as files beside their module."""

import json
import sys

import pytest

from nerloom.data.catalogue import catalogue
from nerloom.specs.layers import builtin_specs

PLUGIN = """
from nerloom.api import hookimpl

@hookimpl
def nerloom_components():
    return []
"""
CORPORA = """
[gout]
labels = ["Disease"]
files.train = "data/train.conll"
"""


@pytest.fixture
def ship(file, tmp_path, monkeypatch):
    """Lays a package with these files on the path, as pip would."""
    monkeypatch.syspath_prepend(tmp_path / "site")
    names = []

    def forget():
        catalogue.cache_clear()
        builtin_specs.cache_clear()

    def lay(name, files):
        names.append(name)
        for path, content in {"__init__.py": PLUGIN, **files}.items():
            file(f"site/{name}/{path}", content)
        file(f"site/{name}-1.dist-info/METADATA", f"Name: {name}\nVersion: 1\n")
        file(f"site/{name}-1.dist-info/entry_points.txt", f"[nerloom]\n{name} = {name}\n")
        monkeypatch.syspath_prepend(tmp_path / "site")  # which empties the finders' caches
        forget()

    yield lay
    forget()
    for name in names:
        sys.modules.pop(name, None)


def test_a_plugins_spec_is_known_by_name_and_can_be_extended(cli, ship, file):
    ship("lab", {"specs/lab-small.yaml": "extends: gru-scanet\ndecoder: softmax\n"})
    for spec in ("lab-small", file("mine.yaml", "extends: lab-small")):
        assert json.loads(cli("check", spec, "--json").out)["decoder"]["name"] == "softmax"
    assert "lab-small" in cli("schema").out


def test_a_plugins_corpus_is_known_by_name(cli, ship):
    ship("lab", {"corpora.toml": CORPORA, "data/train.conll": "Gout\tB\nhurts\tO\n"})
    status, out, _ = cli("inspect", "gout")
    assert status == 0 and "gout train" in out and "gout dev" not in out
    assert "no test split" in cli("evaluate", "biomedical", "gout").err


def test_a_name_that_is_taken_is_reported_and_changes_nothing(cli, ship):
    ship("lab", {"specs/light.yaml": "extends: gru-scanet", "specs/ours.yaml": "extends: light"})
    ship("other", {"specs/ours.yaml": "extends: light"})
    _, out, err = cli("check", "light", "--json")
    assert json.loads(out)["encoder"]["name"] == "lexical"
    assert "'light' of" in err and "'ours' of" in err and "given twice" in err
    assert cli("check", "ours").status == 2


@pytest.mark.parametrize("fault", ["[gout", "gout = 1", CORPORA.replace("labels", "label")])
def test_a_faulty_list_of_corpora_is_named_and_stops_no_other(cli, ship, fault):
    ship("lab", {"corpora.toml": fault})
    _, _, err = cli("inspect", "ncbi-desease")
    assert "corpora.toml were left out" in err and "ncbi-disease" in catalogue()
