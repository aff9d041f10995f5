"""A network traced to an ONNX graph."""

import logging
import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

import onnx
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from nerloom.model.network import Network
from nerloom.model.runner import Batch

OPSET = 18


class Untraceable(Exception):
    def __init__(self, reason: str, stage: int) -> None:
        super().__init__(reason)
        self.stage = stage


class _Flat(nn.Module):
    """The first stages of a network over a plain row of tensors, ordered as `Batch.by_name` is."""

    def __init__(self, network: Network, like: Batch[Tensor], stages: int) -> None:
        super().__init__()
        self.network, self.like, self.stages = network, like, stages

    def forward(self, *tensors: Tensor) -> Any:
        given = iter(tensors[3:])
        inputs = [{name: next(given) for name in names} for names in self.like.inputs]
        batch = Batch(tensors[0], tensors[1], tensors[2], list(inputs))
        return list(islice(self.network.outputs(batch), self.stages))[-1]


def write_graph(network: Network, batch: Batch[Tensor], path: Path, *, int8: bool) -> None:
    with TemporaryDirectory(dir=path.parent) as folder:
        traced = Path(folder, path.name)
        _trace(network, batch, traced)
        graph = onnx.load(traced)
        # One file holds at most 2 GB.
        apart = sum(weight.nbytes for weight in network.parameters()) > 1.5e9
        if not int8:
            onnx.save(graph, path, save_as_external_data=apart, location=f"{path.name}.data")
            return
        logging.disable(logging.WARNING)  # it advises every caller to preprocess
        try:
            quantize_dynamic(
                graph,
                path,
                ["MatMul", "LSTM"],
                per_channel=True,
                reduce_range=True,  # without VNNI, x86 overflows on sums of whole bytes' products
                use_external_data_format=apart,
            )
        finally:
            logging.disable(logging.NOTSET)


def _trace(network: Network, batch: Batch[Tensor], path: Path) -> None:
    if _fault(_Flat(network, batch, len(network.stages)), path):
        for stage in range(len(network.stages)):
            if reason := _fault(_Flat(network, batch, stage + 1), path):
                raise Untraceable(reason, stage)


def _fault(flat: _Flat, path: Path) -> str | None:
    tensors = flat.like.by_name()
    axes = {name: {n: f"{name}.{n}" for n in range(t.ndim)} for name, t in tensors.items()}
    try:
        # The tracer warns of whatever might not carry over to other shapes. The caller tries them.
        with warnings.catch_warnings(action="ignore"), _no_printing(), _traceable():
            torch.onnx.export(
                flat.eval(),
                tuple(tensors.values()),
                str(path),
                input_names=list(tensors),
                dynamic_axes=axes,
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
