"""Describes the component. Heavy imports belong in `decoder.py`, so that listing stays quick."""

from nerloom.api import Component, Options, hookimpl

NERLOOM_API = 1


class ReleasedDecoderOptions(Options):
    """Gives each word a BIO tag."""

    bias: bool = True
    """Whether the linear layer has a bias."""


@hookimpl
def nerloom_components() -> list[Component]:
    factory = "nerloom_released_decoder.decoder:ReleasedDecoder"
    portable = "nerloom_released_decoder.decoder_portable:PortableReleasedDecoder"
    return [
        Component("decoder", "released-decoder", factory, ReleasedDecoderOptions, portable=portable)
    ]
