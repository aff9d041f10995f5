"""The converter `transformers`."""

import logging
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nerloom.api import Converter, ForeignModel, NerloomError

log = logging.getLogger("nerloom")


class TokenClassifiers(Converter):
    """It imports transformers only once a model has passed the quick checks."""

    files = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")

    def read(self, source: str, revision: str | None, tags: Sequence[str] | None) -> ForeignModel:
        from nerloom_encoders.classifiers.importing import read

        return read(source, revision, tags)

    def check(self, spec: Mapping[str, Any]) -> None:
        encoder, decoder = spec["encoder"], spec["decoder"]
        mixers = [mixer["name"] for mixer in spec["mixers"]]
        obstacles = []
        if encoder["name"] != "transformer":
            obstacles.append(f"the encoder {encoder['name']!r}")
        elif encoder["layers"] != "last":
            obstacles.append("a mix of layers")
        if mixers not in ([], ["dense"]):
            obstacles += [f"the mixer {name!r}" for name in mixers]
        if spec["pooling"] != "first":
            obstacles.append(f"{spec['pooling']} pooling")
        if decoder["name"] != "softmax":
            obstacles.append(f"the decoder {decoder['name']!r}")
        if obstacles:
            raise NerloomError(
                "a token classifier in transformers is a transformer with a softmax on each word's "
                f"first piece, and this model has {', '.join(obstacles)}. Leave out --to for ONNX."
            )
        if encoder["context"]:
            log.warning(
                "transformers adds no `context`: give it each sentence with its neighbours."
            )
        if decoder["scheme"] != "bio":
            log.warning("the pipeline of transformers does not join E- and S- tags into mentions.")

    def write(self, stages: Sequence[Any], folder: Path) -> None:
        from nerloom_encoders.classifiers.exporting import write

        write(stages, folder)
