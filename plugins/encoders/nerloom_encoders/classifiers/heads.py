"""The layers between a classifier's encoder and its softmax, and a proof that two models agree."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from nerloom.api import NerloomError, Sentence, join_words

# With capitals and an accent, so that a tokenizer which changes either shows.
PROBE = ["Müller", "gave", "Heparin", "in", "New", "York", "."]
TOLERANCE = 2e-3


def last_layer(classifier: Any) -> nn.Linear:
    layers = [layer for layer in classifier.children() if isinstance(layer, nn.Linear)]
    if not layers:
        raise NerloomError(f"{type(classifier).__name__} does not end in a linear layer")
    return layers[-1]


def has_dense_head(config: Any) -> bool:
    """Whether a dense layer and a norm come before the last layer."""
    return config.model_type == "modernbert"


def bias_of(layer: Any) -> Tensor:
    return torch.zeros(len(layer.weight)) if layer.bias is None else layer.bias


def absorbing(linear: nn.Linear, norm: nn.LayerNorm) -> tuple[Tensor, Tensor]:
    """The weight and bias of a linear layer that also does the scale and shift of a norm before."""
    return linear.weight * norm.weight, bias_of(linear) + linear.weight @ bias_of(norm)


@torch.no_grad()
def check_agreement(
    stages: Sequence[Any], classifier: Any, tokenizer: Any, outputs: dict[int, int]
) -> None:
    """Both must give a sentence the same scores. `outputs` maps our tags' numbers to theirs."""
    encoder, *mixers, decoder = stages
    words = PROBE
    while len(words) > 1 and len(tokenizer.tokenize(" ".join(words))) > encoder.room:
        words = words[:-1]
    text, (offsets,) = join_words([words])
    features = encoder.prepare(Sentence(words, offsets=offsets))
    encoded = tokenizer(text, return_tensors="pt")
    if encoded["input_ids"].tolist() != features["windows"].tolist():
        raise NerloomError("its tokenizer splits a word differently on its own and in a sentence")
    inputs = {name: torch.as_tensor(array) for name, array in encoder.collate([features]).items()}
    mask = torch.ones_like(inputs["kept"], dtype=torch.bool)
    states = encoder(mask, inputs)
    for mixer in mixers:
        states = mixer(states, mask, {})
    ours = decoder.emissions(states)[0, :, list(outputs)]
    theirs = classifier(**encoded).logits[0, inputs["kept"][0]][:, list(outputs.values())]
    if not torch.allclose(ours, theirs, TOLERANCE, TOLERANCE):
        raise NerloomError(
            f"{type(classifier).__name__} scores a test sentence differently from its encoder "
            "under one linear layer"
        )
