from importlib import import_module

import pytest

import reference
from helpers import ROOT

FOLDER = ROOT / "docs/reference"


def test_the_generated_pages_are_current():
    stale = [n for n, text in reference.pages().items() if (FOLDER / n).read_text("utf-8") != text]
    assert not stale, "run: make reference"


@pytest.mark.parametrize("module", ["nerloom", "nerloom.api", "nerloom.testing"])
def test_every_public_name_is_in_the_reference(module):
    lines = (FOLDER / "api.md").read_text("utf-8").splitlines()
    names = import_module(module).__all__
    assert names and [name for name in names if f"### `{module}.{name}`" not in lines] == []
