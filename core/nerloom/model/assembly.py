"""Builds a model's components in order, and its steps of them, both to train and to load."""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nerloom.contracts.parts import Part, Setup
from nerloom.contracts.portable import Portable
from nerloom.documents.sentence import Sentence
from nerloom.model.pipeline import Pipeline
from nerloom.model.runner import Runner
from nerloom.model.segmenting import Segmenting
from nerloom.model.steps import (
    DroppingUnsure,
    Linking,
    Parsing,
    Recognising,
    Refining,
    Step,
)
from nerloom.specs.spec import Choice, Spec


@dataclass
class Assembly:
    """Builds components: from what a model folder stored, or else from training sentences."""

    labels: Sequence[str]
    saved: Mapping[str, Any] = field(default_factory=dict)
    """The fitted values of the slots to take from `folder`."""
    folder: Path | None = None
    device: str = "auto"
    fitted: dict[str, Any] = field(default_factory=dict)
    parts: dict[str, Part] = field(default_factory=dict)

    def build(self, choice: Choice, sentences: Sequence[Sentence] = (), width: int = 0) -> Any:
        if self.folder and choice.slot in self.saved:
            fitted, folder = self.saved[choice.slot], self.folder / choice.slot
        else:
            # Through JSON now, so that the component sees the same values as after loading.
            learned = choice.entry.load().fit(choice.options, sentences)
            fitted, folder = json.loads(json.dumps(learned)), None
        self.fitted[choice.slot] = fitted
        setup = Setup(
            width=width, labels=self.labels, fitted=fitted, folder=folder, device=self.device
        )
        self.parts[choice.slot] = part = choice.build(setup)
        return part

    def stages(self, spec: Spec, sentences: Sequence[Sentence] = ()) -> list[Any]:
        """The encoder, the mixers and the decoder, each told the width of the one before."""
        stages: list[Any] = []
        for choice in spec.stages():
            stages.append(self.build(choice, sentences, stages[-1].width if stages else 0))
        return stages

    def portable(self, choice: Choice) -> Portable:
        """The half without torch of a saved stage."""
        folder = self.folder and self.folder / choice.slot
        setup = Setup(labels=self.labels, fitted=self.saved[choice.slot], folder=folder)
        return choice.build(setup, portable=True)


def assemble(
    spec: Spec,
    assembly: Assembly,
    network: Callable[[Sequence[Sentence]], Runner],
    sentences_after: Callable[[Sequence[Step]], Sequence[Sentence]] = lambda steps: (),
    min_score: float = 0,
) -> Pipeline:
    """A new component is fitted on the training sentences as the steps before it leave them."""
    steps: list[Step] = []
    for choice in spec.of_kind("segmenter"):
        steps.append(Segmenting(assembly.build(choice, sentences_after(steps))))
    for choice in spec.of_kind("parser"):
        steps.append(Parsing(assembly.build(choice, sentences_after(steps))))
    sentences = sentences_after(steps)
    steps.append(Recognising(network(sentences)))
    for choice in spec.of_kind("refiner"):
        steps.append(Refining(assembly.build(choice, sentences)))
    if min_score:
        steps.append(DroppingUnsure(min_score))
    for choice in spec.of_kind("linker"):
        steps.append(Linking(assembly.build(choice, sentences)))
    return Pipeline(steps)
