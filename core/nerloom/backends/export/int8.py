"""A graph's matrices in seven bits of a byte. With all eight, x86 without VNNI overflows."""

import logging
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, cast

import onnx
import onnxruntime
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from nerloom.backends.export.byte_lstm import with_byte_lstms
from nerloom.backends.onnx.session import CPU
from nerloom.backends.torch.network import Network
from nerloom.documents.document import Document
from nerloom.model.model import Model

# Other text gives the LSTMs somewhat larger inputs than the sample does.
HEADROOM = 1.25


def lstm_limit(model: Model, documents: Sequence[Document]) -> float | None:
    """A bound on the inputs of a network's LSTMs, if they hold most of its graph's weights.

    None for any other network, and for LSTMs that `with_byte_lstms` cannot replace.
    """
    network = cast(Network, model.network)
    encoder = [] if network.encoder.context_free else [network.encoder]
    graph = nn.ModuleList([*encoder, *network.mixers, network.decoder])
    layers = nn.ModuleList(layer for layer in graph.modules() if isinstance(layer, nn.LSTM))
    if 2 * _matrix_size(layers) <= _matrix_size(graph):
        return None
    sizes: list[float | None] = []

    def measure(layer: nn.Module, inputs: Any, named: Any) -> None:
        is_plain = len(inputs) == 1 and not named and isinstance(inputs[0], Tensor)
        is_one_way = layer.num_layers == 1 and not layer.bidirectional
        sizes.append(inputs[0].abs().max().item() if is_plain and is_one_way else None)

    with ExitStack() as hooks:
        for layer in layers:
            hooks.enter_context(layer.register_forward_pre_hook(measure, with_kwargs=True))
        model.tag(documents)
    return None if None in sizes else round(HEADROOM * max(filter(None, sizes), default=1), 1)


def save_in_int8(graph: onnx.ModelProto, path: Path, limit: float | None, apart: bool) -> None:
    """Given a limit, only the LSTMs change, and their results do not depend on the batch."""
    if limit:
        # Loading works the bytes out, and this keeps them in place of the floats.
        settings = onnxruntime.SessionOptions()
        settings.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
        settings.optimized_model_filepath = str(path)
        replaced = with_byte_lstms(graph, limit).SerializeToString()
        onnxruntime.InferenceSession(replaced, settings, [CPU])
        return
    logging.disable(logging.WARNING)  # it advises every caller to preprocess
    try:
        quantize_dynamic(
            graph,
            path,
            ["MatMul", "LSTM"],
            per_channel=True,
            reduce_range=True,
            use_external_data_format=apart,
        )
    finally:
        logging.disable(logging.NOTSET)


def _matrix_size(module: nn.Module) -> int:
    """Embeddings are looked up, not multiplied, and so do not count."""
    layers = (layer for layer in module.modules() if not isinstance(layer, nn.Embedding))
    return sum(weight.numel() for layer in layers for weight in layer.parameters(recurse=False))
