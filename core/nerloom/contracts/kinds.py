"""The kinds of component, and where each stands in a spec."""

from typing import Literal, NamedTuple


class Kind(NamedTuple):
    name: str
    key: str | None
    """Its path in a spec, if a spec chooses it."""
    number: Literal["one", "optional", "list"]
    trains: bool = False
    """Whether it is a stage of the network, and so cannot change once the model is trained."""


# In the order that text meets them.
_TABLE = [
    Kind("format", None, "one"),
    Kind("segmenter", "segmenter", "one"),
    Kind("parser", "parser", "optional"),
    Kind("encoder", "encoder", "one", trains=True),
    Kind("mixer", "mixers", "list", trains=True),
    Kind("decoder", "decoder", "one", trains=True),
    Kind("head", "heads", "list", trains=True),
    Kind("refiner", "refiners", "list"),
    Kind("linker", "linker", "optional"),
    Kind("qualifier", "qualifiers", "list"),
    Kind("callback", "training.callbacks", "list"),
    Kind("logger", "loggers", "list"),
]

KINDS = {kind.name: kind for kind in _TABLE}
KEYS = {kind.key: kind for kind in _TABLE if kind.key and "." not in kind.key}
"""The kinds that a spec chooses at its top level, by their key."""
