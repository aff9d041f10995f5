"""What a network computes on the way to its mentions, for a researcher to look at."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from nerloom.backends.loading import load_on
from nerloom.backends.torch.network import Network
from nerloom.contracts.holder import Holder
from nerloom.contracts.stages import Encoder
from nerloom.data.reading import PathName
from nerloom.documents.document import Document, unsegmented
from nerloom.documents.sentence import Sentence, sentences_of
from nerloom.errors import NerloomError
from nerloom.model import pipeline, windows
from nerloom.model.folder import SavedModel
from nerloom.model.model import Model
from nerloom.registry import Registry


@dataclass(frozen=True)
class Internals:
    """Those of one sentence, by each stage's slot in the spec, such as `encoder` or `mixers.0`."""

    words: Sequence[str]
    states: Mapping[str, NDArray[np.float32]]
    """[words, width], at each word's first piece."""
    attention: Mapping[str, NDArray[np.float32]]
    """[layers, heads, words, words], for the stages that attend. Row i is what word i attends to:
    the mean over its pieces, summed over each other word's."""


def internals(model: Model | PathName, text: str | Document) -> list[Internals]:
    """The states and attention weights of a model's encoder and mixers, for each sentence.

    It needs torch, so give a bundled model by its name. A very long sentence comes in windows.
    """
    if not isinstance(model, Model):
        saved = SavedModel.trained(model)
        model = load_on("torch", saved, saved.spec(Registry()))
    if not isinstance(network := model.network, Network):
        raise NerloomError(
            "this model runs on ONNX, which keeps no states. Give the trained model's folder, "
            "or the bundled model's name."
        )
    given = Document("1", text) if isinstance(text, str) else unsegmented(text)
    (document,) = pipeline.prepared(model.steps, [given])
    return [_of(network, window) for s in sentences_of(document) for window in windows.cut(s)]


@torch.no_grad()
def _of(network: Network, sentence: Sentence) -> Internals:
    stages = dict(_within("encoder", network.encoder))
    for n, mixer in enumerate(network.mixers):
        stages |= _within(f"mixers.{n}", mixer)
    calls: dict[Any, Any] = {}
    with ExitStack() as hooks:
        for stage in stages.values():
            hook = stage.register_forward_hook(lambda stage, *call: calls.update({stage: call}))
            hooks.enter_context(hook)
        network.eval().words(network.collate([network.prepare(sentence)]))
    states, attention = {}, {}
    for slot, stage in stages.items():
        arguments, output = calls[stage]
        splitter = stage if isinstance(stage, Encoder) else network.encoder
        words = np.arange(len(sentence.words))
        owns = words[:, None] == np.asarray(splitter.prepare(sentence).get("word_ids", words))
        states[slot] = network.as_arrays(output)[0, owns.argmax(1)]
        if hasattr(type(stage), "attention_weights"):
            weights = network.as_arrays(stage.attention_weights(*arguments))
            attention[slot] = (owns / owns.sum(1, keepdims=True) @ weights @ owns.T).astype("f4")
    return Internals(sentence.words, states, attention)


def _within(slot: str, stage: Any) -> Iterator[tuple[str, Any]]:
    yield slot, stage
    if isinstance(stage, Holder):
        for choice, member in zip(stage.held(stage.options), stage.members, strict=True):
            yield from _within(choice.slot, member)
