"""The checks of encoders, mixers, decoders and other heads."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from nerloom.authoring.starters.encoder import StarterEncoder
from nerloom.backends.torch.network import Network
from nerloom.documents.alignment import align
from nerloom.documents.sentence import Sentence, Span
from nerloom.model.builder import Builder
from nerloom.model.parsing import with_parses
from nerloom.model.runner import Batch, Example
from nerloom.model.windows import MAX_WORDS
from nerloom.specs.spec import load_spec
from nerloom.testing.corpus import tiny_corpus
from nerloom.testing.host import Splitting
from nerloom.testing.subject import Subject, require

LABELS = ["Chemical", "Disease"]
LEARNED = 0.9
HEADS = ("decoder", "head")


class SplittingEncoder(Splitting, StarterEncoder):
    """The host's half on torch."""


def shapes(subject: Subject) -> None:
    network, examples = _untrained(subject, [["gout"], ["the"] * MAX_WORDS])
    for group in (examples[:5], examples[-2:-1], examples[-1:]):
        batch = network.collate(group)
        output = _output(network, batch, subject)
        require(output.isfinite().all(), "its output is not finite")
        stage = network.stages[len(network.mixers)]
        expected = () if subject.kind in HEADS else (*batch.piece_mask.shape, stage.width)
        require(output.shape == expected, f"expected the shape {expected}; got {(*output.shape,)}")
        for example, spans in zip(group, network.predict(group, 10_000), strict=True):
            for span in spans:
                fits = 0 <= span.start < span.end <= len(example.first_pieces)
                require(fits, f"{span} is outside its sentence")
                if span.fragments:
                    edges = [edge for fragment in span.fragments for edge in fragment]
                    spanned = edges == sorted(edges) and (edges[0], edges[-1]) == span[:2]
                    require(spanned, f"{span} has fragments out of order, or beyond its ends")
                require(span.label in LABELS, f"{span} has a label that is not in setup.labels")
                require(0 <= span.score <= 1, f"{span} has a score outside 0 to 1")


def masks(subject: Subject) -> None:
    network, examples = _untrained(subject)
    batch = network.collate(examples[:5])
    outputs = [_output(network, batch, subject, padding) for padding in (0.0, 7.0)]
    if subject.kind not in HEADS:
        outputs = [output[batch.piece_mask] for output in outputs]
    require(_close(*outputs), "the states at padded positions change its result")


def gradients(subject: Subject) -> None:
    network, examples = _untrained(subject)
    weights = {name: w for name, w in network.named_parameters() if w.requires_grad}
    optimizer, reached = torch.optim.Adam(weights.values()), set()
    # Several steps, since a layer that starts at zero hides those before it at first.
    for _ in range(3):
        optimizer.zero_grad()
        network.train()(network.collate(examples)).backward()
        for name, weight in weights.items():
            # Some biases, such as that of attention's keys, have a gradient of exactly zero.
            if weight.grad is not None and (weight.ndim < 2 or weight.grad.any()):
                require(weight.grad.isfinite().all(), f"the gradient of {name} is not finite")
                reached.add(name)
        optimizer.step()
    unreached = sorted(weights.keys() - reached)
    require(not unreached, f"no gradient reaches {', '.join(unreached)}")


def batching(subject: Subject) -> None:
    network, examples = _untrained(subject)
    group = examples[:5]
    together = _output(network, batch := network.collate(group), subject, padding=1.0)
    alone = [_output(network, network.collate([example]), subject) for example in group]
    if subject.kind in HEADS:
        require(_close(together, torch.stack(alone).sum()), "the loss is not its sentences' sum")
    else:
        joined = torch.cat([states[0] for states in alone])
        require(_close(together[batch.piece_mask], joined), "states depend on the batch")
    found = [[[span[:3] for span in row] for row in network.predict(group, n)] for n in (1, 10_000)]
    require(found[0] == found[1], "spans depend on the batch")


def learning(subject: Subject) -> None:
    f1 = subject.model.training["dev"]["f1"]
    advice = "If it only needs longer or another rate, pass training={...}"
    require(f1 >= LEARNED, f"it reaches F1 {f1:.2f} on its own training sentences. {advice}")


def _untrained(
    subject: Subject, more: Sequence[Sequence[str]] = ()
) -> tuple[Network, list[Example]]:
    torch.manual_seed(0)
    spec, builder = load_spec(subject.spec, subject.registry), Builder(LABELS)
    sentences = [
        Sentence(d.text.split(), spans=sorted(align(d, d.words or ()).spans[0]))
        for d in tiny_corpus()
    ]
    # For a decoder that learns them; any other is not shown it.
    gapped = Span.over([4, 6], "Disease")
    sentences[3] = replace(sentences[3], spans=sorted([*sentences[3].spans, gapped]))
    parser = next((choice.build() for choice in spec.of_kind("parser")), None)
    parsed = with_parses([*sentences, *map(Sentence, more)], parser, cache=False)
    network = Network.of(spec, builder, parsed[: len(sentences)]).eval()
    return network, list(map(network.example, parsed))


@torch.no_grad()
def _output(
    network: Network, batch: Batch[Tensor], subject: Subject, padding: float = 0.0
) -> Tensor:
    """The states of an encoder or mixer, or a head's loss. Under a head, pieces are words."""
    mask, inputs = batch.piece_mask, batch.inputs
    states = network.encoder(mask, inputs[0])
    if subject.kind == "encoder":
        return states
    noise = padding * torch.randn_like(states)
    place = -1 if subject.kind in HEADS else 1
    stage: Any = network.stages[place]
    try:
        output = stage(states.where(mask.unsqueeze(-1), noise), mask, inputs[place])
    except RuntimeError as error:
        if subject.kind == "mixer" and mask.shape != batch.word_mask.shape:
            error.add_note("A mixer's states are of pieces, not words: see `sentence.word_ids`.")
        raise
    return stage.loss(output, mask, inputs[place]) if subject.kind in HEADS else output


def _close(first: Tensor, second: Tensor) -> bool:
    return torch.allclose(first, second, rtol=1e-4, atol=1e-4)
