import sys

import pytest

import nerloom
from nerloom.api import how_to_install


def test_an_extra_is_installed_from_the_clone(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(nerloom.NerloomError, match=r'`pip install "\.\[tables\]"` in a clone'):
        nerloom.to_dataframe([])


def test_an_extra_keeps_the_small_install_small(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert '"./small[tables]"' in how_to_install("tables")


def test_a_plugins_extra_is_installed_by_name():
    assert how_to_install("fast", "nerloom-lab") == 'Run `pip install "nerloom-lab[fast]"`.'
