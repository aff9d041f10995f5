"""Under bf16 autocast, cuDNN runs an LSTM or GRU in fp16, and no scaler guards its gradients."""

from functools import partial
from typing import Any

import torch
from torch import nn
from torch.utils._pytree import tree_map_only

CUDNN = "cuda"


def keep_out_of_fp16(network: nn.Module) -> None:
    """Have every recurrent layer, a plugin's too, run in fp32 there."""
    for layer in network.modules():
        if isinstance(layer, nn.RNNBase):
            layer.forward = partial(_forward, layer)


def _forward(layer: nn.Module, *inputs: Any, **named: Any) -> Any:
    forward = partial(type(layer).forward, layer)
    if not torch.is_autocast_enabled(CUDNN) or torch.get_autocast_dtype(CUDNN) != torch.bfloat16:
        return forward(*inputs, **named)
    inputs, named = tree_map_only(torch.Tensor, _widened, (inputs, named))
    with torch.autocast(CUDNN, enabled=False):
        return forward(*inputs, **named)


def _widened(tensor: torch.Tensor) -> torch.Tensor:
    return tensor.float() if tensor.is_floating_point() else tensor
