"""A network traced to an ONNX graph."""

import os
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, cast
from unittest.mock import patch

import onnx
import torch
from torch import Tensor, nn

from nerloom.backends.export.int8 import lstm_limit, save_in_int8
from nerloom.backends.onnx.word_states import STATES
from nerloom.backends.torch.network import Network
from nerloom.documents.document import Document, unsegmented
from nerloom.documents.sentence import sentences_of
from nerloom.errors import NerloomError
from nerloom.model import windows
from nerloom.model.folder import GRAPH, HEAD_GRAPH, WORD_GRAPH
from nerloom.model.model import Model
from nerloom.model.pipeline import prepared
from nerloom.model.runner import Batch

OPSET = 18
# The sentences for the trace are chosen among so many documents.
TRACED = 50


class _Flat(nn.Module):
    """The first stages of a network over a plain row of tensors, ordered as `Batch.by_name` is."""

    def __init__(self, network: Network, like: Batch[Tensor], stages: int) -> None:
        super().__init__()
        self.network, self.like, self.stages = network, like, stages

    def forward(self, *tensors: Tensor) -> Any:
        given = iter(tensors[3:])
        inputs = [{name: next(given) for name in names} for names in self.like.inputs]
        batch = Batch(tensors[0], tensors[1], tensors[2], list(inputs))
        if self.stages < len(self.network.tagging_stages):
            return list(islice(self.network.states(batch), self.stages))[-1]
        words = self.network.words(batch)
        scores = self.network.decoder(words, batch.word_mask, inputs[-1])
        return (scores, words) if self.network.parsing_head else scores


class _Head(nn.Module):
    """The head that gives parses. It is a graph of its own, so that tagging never runs it."""

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, words: Tensor, word_mask: Tensor) -> Any:
        return self.network.parsing_head(words, word_mask, {})


def write_graphs(
    model: Model,
    documents: Sequence[Document],
    folder: Path,
    *,
    int8: bool = False,
    folded: bool = True,
) -> None:
    """Trace a network on some text. Unless `folded`, its weights keep their names and shapes."""
    network = cast(Network, model.network)
    batch = _sample(model, network, documents)
    limit = int8 and lstm_limit(model, documents)
    for stage in network.stages:
        stage.before_export()
    names = [model.spec["encoder"], *model.spec["mixers"], model.spec["decoder"]]
    kinds = ["encoder", *["mixer"] * len(network.mixers), "decoder"]

    def write(name: str, batch: Batch[Tensor], stages: int, int8: bool) -> None:
        with TemporaryDirectory(dir=folder) as scratch:
            traced = Path(scratch, name)
            if _fault(_Flat(network, batch, stages), batch.by_name(), traced, folded):
                for n in range(stages):
                    if reason := _fault(
                        _Flat(network, batch, n + 1), batch.by_name(), traced, folded
                    ):
                        stage = f"the {kinds[n]} {names[n]['name']!r}"
                        raise NerloomError(f"{stage} cannot be exported: {reason}")
            graph = onnx.load(traced)
        # One file holds at most 2 GB.
        apart = sum(weight.nbytes for weight in network.parameters()) > 1.5e9
        if int8:
            save_in_int8(graph, folder / name, limit or None, apart)
        else:
            onnx.save(graph, folder / name, save_as_external_data=apart, location=f"{name}.data")

    if network.parsing_head:
        read = {"words": network.words(batch).detach(), "word_mask": batch.word_mask}
        if reason := _fault(_Head(network), read, folder / HEAD_GRAPH, folded):
            raise NerloomError(f"the head that gives parses cannot be exported: {reason}")
    if not network.encoder.context_free:
        write(GRAPH, batch, len(kinds), int8)
        return
    write(WORD_GRAPH, batch, 1, int8=False)
    given = {STATES: next(network.states(batch)).detach()}
    with patch.object(network.encoder, "forward", lambda mask, inputs: inputs[STATES]):
        write(GRAPH, batch._replace(inputs=[given, *batch.inputs[1:]]), len(kinds), int8)


def _sample(model: Model, network: Network, documents: Sequence[Document]) -> Batch[Tensor]:
    """Two sentences of unlike length, so that the trace sees padding."""
    some = [unsegmented(document) for document in documents if document.text.strip()][:TRACED]
    sentences = [s for document in prepared(model.steps, some) for s in sentences_of(document)]
    examples = [network.prepare(windows.cut(sentence)[0]) for sentence in sentences]
    examples.sort(key=lambda example: example.n_pieces)
    return network.collate([examples[len(examples) // 2], examples[0]])


def _fault(module: nn.Module, tensors: dict[str, Tensor], path: Path, folded: bool) -> str | None:
    axes = {name: {n: f"{name}.{n}" for n in range(t.ndim)} for name, t in tensors.items()}
    try:
        # The tracer warns of whatever might not carry over to other shapes. The caller tries them.
        with warnings.catch_warnings(action="ignore"), _no_printing(), _traceable():
            torch.onnx.export(
                module.eval(),
                tuple(tensors.values()),
                str(path),
                input_names=list(tensors),
                dynamic_axes=axes,
                do_constant_folding=folded,
                opset_version=OPSET,
                dynamo=False,  # which cannot give a recurrent layer a free length
            )
    except Exception as error:
        return str(error).strip().partition("\n")[0] or type(error).__name__
    return None


@contextmanager
def _traceable() -> Iterator[None]:
    """The tracer lacks `mT`, and after `unflatten`, as in attention, it fixes every length."""

    def unflatten(tensor: Tensor, dim: int, sizes: tuple[int, ...]) -> Tensor:
        dim %= tensor.ndim
        return tensor.reshape(*tensor.shape[:dim], *sizes, *tensor.shape[dim + 1 :])

    swapped = property(lambda tensor: tensor.transpose(-2, -1))
    with patch.multiple(Tensor, unflatten=unflatten, mT=swapped):
        yield


@contextmanager
def _no_printing() -> Iterator[None]:
    """On a fault the tracer prints its whole graph, from C++."""
    stdout = os.dup(1)
    with Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), 1)
    try:
        yield
    finally:
        os.dup2(stdout, 1)
        os.close(stdout)
