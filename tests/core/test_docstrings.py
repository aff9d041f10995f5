import inspect

import pytest

import nerloom
from nerloom import api, testing


def undocumented(path, value):
    value = getattr(value, "fget", None) or getattr(value, "func", value)  # a property's function
    if not str(getattr(value, "__module__", "")).startswith("nerloom"):
        return
    if inspect.isfunction(value) or inspect.isclass(value):
        # Dataclasses and named tuples make up a docstring of their signature.
        doc = inspect.getdoc(value) if "." in value.__qualname__ else value.__doc__
        if not doc or doc.startswith(f"{value.__name__}("):
            yield path
    if inspect.isclass(value):
        for name in dir(value):
            if not name.startswith("_"):
                yield from undocumented(f"{path}.{name}", getattr(value, name))


@pytest.mark.parametrize("module", [nerloom, api, testing])
def test_every_public_class_and_function_has_a_docstring(module):
    names = [path for name in module.__all__ for path in undocumented(name, getattr(module, name))]
    assert names == []
