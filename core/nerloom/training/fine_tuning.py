"""Starts a network from a base model's weights, and keeps it from forgetting the old labels."""

import math
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from nerloom.backends.torch.network import Network
from nerloom.backends.torch.weights import load_weights
from nerloom.contracts.stages import Decoder
from nerloom.documents.sentence import Sentence
from nerloom.errors import log
from nerloom.model.steps import Recognising
from nerloom.specs.spec import Spec
from nerloom.specs.training import TrainingOptions
from nerloom.training.base_model import BaseModel, changed_options
from nerloom.training.epochs import Epochs

# The score from which a base model's mention is taught to the new model.
CONFIDENT = 0.5
# A new label starts from nothing, and takes about so many steps to learn.
LEAST_STEPS = 200
REHEARSAL = Path(__file__).with_name("rehearsal.txt")


def network_of(base: BaseModel) -> Network:
    network = Network.of(base.spec, base.saved.builder(base.spec))
    load_weights(network, base.saved.path)
    return network


def inherit(
    network: Network, spec: Spec, labels: Sequence[str], old: Network, base: BaseModel
) -> list[Tensor] | None:
    """Copy the base model's weights. Returns those that have rows for new labels.

    Returns None if the decoder has to be reinitialised.
    """
    old_stages = {c.slot: (c, s) for c, s in zip(base.spec.stages(), old.stages, strict=True)}
    decoder, _ = old_stages.pop("decoder")
    for now, stage in zip(spec.stages(), network.stages, strict=True):
        before, old_stage = old_stages.get(now.slot, (None, stage))
        if not before or before.entry != now.entry:
            continue
        try:
            stage.load_state_dict(old_stage.state_dict())
        except RuntimeError:
            pairs = zip(before.with_inner(), now.with_inner(), strict=False)
            paths = [path for pair in pairs for path in changed_options(*pair)]
            raise base.misfit(paths or [now.slot]) from None
    now, grown = spec.of_kind("decoder")[0], None
    is_same = now.entry == decoder.entry and not changed_options(decoder, now, only_fixed=True)
    if is_same and (labels == base.saved.manifest["labels"] or network.decoder.named_axes()):
        grown = _inherit_by_label(network.decoder, old.decoder)
    if grown is None:
        log.warning(f"the decoder is reinitialised, as that of {base.saved.path} does not fit.")
    return grown


def repeats_for_new_labels(n_sentences: int, options: TrainingOptions) -> int:
    """How often an epoch goes through small data, as the base model's epochs suit larger data."""
    needed = LEAST_STEPS * options.batch_size * options.accumulate
    return math.ceil(needed / (options.epochs * n_sentences))


def rehearse_labels(
    kept: Collection[str], old: Network, epochs: Epochs, every: Collection[str]
) -> None:
    """Have the base model teach its labels on the run's sentences, and on as much made-up text.

    That text has far more words than a user's data may have. Without it, a narrow corpus would
    take over every word that it lacks.
    """
    size = len(epochs.sentences) * epochs.repeats * epochs.options.epochs
    lines = REHEARSAL.read_text("utf-8").splitlines()[:size]
    made_up = [Sentence(line.split(" "), unannotated=every) for line in lines]
    if not epochs.parser:  # one that reads ready parses would have none for these
        epochs.rehearsed = with_base_mentions(made_up, old, kept)
    epochs.sentences = with_base_mentions(epochs.sentences, old, kept)
    epochs.taught = with_base_mentions(epochs.taught, old, kept)


def with_base_mentions(
    sentences: Sequence[Sentence], old: Network, labels: Collection[str]
) -> list[Sentence]:
    """Let the base model annotate the labels that no data does, so that they are not forgotten.

    Where it finds none counts as much as where it does: left open, those labels would spread.
    """
    taught = []
    found = Recognising(old).spans(replace(sentence, spans=()) for sentence in sentences)
    for sentence, spans in zip(sentences, found, strict=True):
        own = [
            span._replace(score=1.0)
            for span in spans
            if span.label in labels and span.label in sentence.unannotated
            if span.score >= CONFIDENT
            if all(gold.end <= span.start or span.end <= gold.start for gold in sentence.spans)
        ]
        spans, still_open = sorted([*sentence.spans, *own]), {*sentence.unannotated} - {*labels}
        taught.append(replace(sentence, spans=spans, unannotated=still_open))
    return taught


def _inherit_by_label(decoder: Decoder, old: Decoder) -> list[Tensor] | None:
    """Old labels keep their rows. New labels' rows start at zero, and only they then train."""
    weights, axes, old_axes = old.state_dict(), decoder.named_axes(), old.named_axes()
    added = {}
    for name in axes:
        weight, inherited = weights[name], torch.ones_like(weights[name])
        for axis, (names, old_names) in enumerate(zip(axes[name], old_axes[name], strict=True)):
            if names is not None and old_names is not None:
                weight = _rows(weight, axis, names, old_names)
                inherited = _rows(inherited, axis, names, old_names)
        weights[name], added[name] = weight, 1 - inherited
    if _shapes(weights) != _shapes(decoder.state_dict()):
        return None
    decoder.load_state_dict(weights)
    grown = {decoder.get_parameter(name): mask for name, mask in added.items() if mask.any()}
    for weight, mask in grown.items():
        weight.register_hook(mask.mul)
    return list(grown)


def _rows(
    weight: Tensor, axis: int, names: Sequence[Hashable], old_names: Sequence[Hashable]
) -> Tensor:
    """The old rows in the order of `names`, with zeros for a name that is new."""
    places = {name: place for place, name in enumerate(old_names)}
    padded = torch.cat([weight, torch.zeros_like(weight.narrow(axis, 0, 1))], axis)
    order = [places.get(name, len(places)) for name in names]
    return padded.index_select(axis, torch.tensor(order, device=weight.device))


def _shapes(weights: Mapping[str, Tensor]) -> dict[str, torch.Size]:
    return {name: weight.shape for name, weight in weights.items()}
