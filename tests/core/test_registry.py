import json
import sys

import jsonschema
import pytest

from nerloom import NerloomError, Registry
from nerloom.api import Component, Refiner
from nerloom.specs import yaml
from nerloom.specs.layers import builtin_specs

SOUND = """
from nerloom.api import Component, hookimpl

@hookimpl
def nerloom_components():
    return [Component("mixer", "mine", "nowhere:Mine")]
"""


@pytest.fixture
def install(file, tmp_path, monkeypatch):
    """Lays a distribution on the path, as pip would."""
    monkeypatch.syspath_prepend(tmp_path)
    names = []

    def lay(name, source):
        names.append(name)
        file(f"{name}.py", source)
        file(f"{name}-1.dist-info/METADATA", f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n")
        file(f"{name}-1.dist-info/entry_points.txt", f"[nerloom]\nsame = {name}\n")

    yield lay
    for name in names:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("import absent_library", "No module named 'absent_library'"),
        ("raise SystemExit(1)", "SystemExit"),
        (SOUND.replace("nerloom_components", "nerloom_component"), "mean 'nerloom_components'?"),
        (SOUND.replace("@hookimpl", ""), "no function marked @hookimpl"),
        (SOUND + "NERLOOM_API = 2", "needs plugin API version 2"),
        (SOUND.replace('"mixer"', '"mixr"'), "the kind 'mixr'"),
    ],
    ids=range(6),
)
def test_a_broken_plugin_is_named_and_stops_no_other(cli, install, source, reason):
    install("broken", source)
    install("sound", SOUND)
    status, out, err = cli("plugins", "--json")
    assert status == 0 and "of broken was left out" in err and reason in err
    assert {"kind": "mixer", "name": "mine", "distribution": "sound"} in json.loads(out)


def test_one_name_from_two_distributions_is_an_error_naming_both(cli, install):
    install("first", SOUND)
    install("second", SOUND)
    for command in (["plugins"], ["check", "gru-scanet", "--set", "mixers=[mine]"]):
        status, _, err = cli(*command)
        assert status == 2 and "first and second both offer the mixer 'mine'" in err
    assert cli("check", "gru-scanet").status == 0


def test_a_script_adds_to_its_own_registry_only():
    registry = Registry()
    for factory in (object, Refiner):  # as when a notebook's cell is run again
        registry.add(Component("refiner", "mine", factory))
    assert registry.find("refiner", "mine").load() is Refiner
    with pytest.raises(NerloomError, match="unknown refiner 'mine'"):
        Registry().find("refiner", "mine")


def test_plugins_describes_a_component(cli):
    assert (
        "layers = 2  (integer > 0)\n      Graph layers. Each reaches one edge further."
        in cli("plugins", "gat").out
    )
    assert "Did you mean 'gat'?" in cli("plugins", "gatt").err


def test_the_schema_takes_sound_specs_and_installed_plugins_and_no_others(cli, install):
    install("sound", SOUND)
    schema = json.loads(cli("schema").out)
    jsonschema.Draft202012Validator.check_schema(schema)
    valid = jsonschema.Draft202012Validator(schema).is_valid
    for name, path in builtin_specs().items():
        assert valid(yaml.read(path, name)[0])
        assert valid(json.loads(cli("check", name, "--json", "--set", "parser=conllu").out))
    assert valid({"mixers": ["mine"], "parser": None, "encoder": {"model": "other"}})
    for spec in [
        {"encoder": "bigrew"},
        {"mixers": [{"name": "gat", "layer": 2}]},
        {"mixers": [{"name": "gat", "layers": 0}]},
        {"training": {"decay": "fast"}},
        {"decodr": "crf"},
    ]:
        assert not valid(spec)
