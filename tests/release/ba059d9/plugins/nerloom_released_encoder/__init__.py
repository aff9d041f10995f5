"""Describes the component. Heavy imports belong in `encoder.py`, so that listing stays quick."""

from pydantic import PositiveInt

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class ReleasedEncoderOptions(Options):
    """An embedding for each word of the training data."""

    width: PositiveInt = 32
    """The width of an embedding."""


@hookimpl
def nerloom_components() -> list[Component]:
    factory = "nerloom_released_encoder.encoder:ReleasedEncoder"
    portable = "nerloom_released_encoder.encoder_portable:PortableReleasedEncoder"
    return [
        Component("encoder", "released-encoder", factory, ReleasedEncoderOptions, portable=portable)
    ]
