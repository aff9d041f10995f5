"""Builds a model's components, both to train and to load."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from nerloom.contracts.parts import Parser, Part, PipelineStep, Segmenter, Setup, Vocabulary
from nerloom.documents.sentence import Sentence
from nerloom.model.parsing import Parsing
from nerloom.model.segmenting import Segmenting
from nerloom.specs.spec import Choice, Spec


@dataclass
class Builder:
    """A component comes from what a model folder stored, or else is fitted on sentences."""

    labels: Sequence[str]
    saved: Mapping[str, Any] = field(default_factory=dict)
    """The fitted values of the slots to take from `folder`."""
    folder: Path | None = None
    device: str = "cpu"
    fitted: dict[str, Any] = field(default_factory=dict)
    parts: dict[str, Part] = field(default_factory=dict)

    @property
    def segmenter(self) -> Segmenter:
        return cast(Segmenter, self.parts["segmenter"])

    @property
    def parser(self) -> Parser | None:
        return cast(Parser | None, self.parts.get("parser"))

    def build(
        self,
        choice: Choice,
        sentences: Sequence[Sentence] = (),
        width: int = 0,
        *,
        portable: bool = False,
    ) -> Any:
        """Given sentences, a saved component is fitted further."""
        folder = self.folder / choice.slot if self.folder and choice.slot in self.saved else None
        if not folder:
            fitted = _as_stored(choice.load().fit(choice.options, sentences))
        elif sentences:
            saved = self.saved[choice.slot]
            fitted = _as_stored(choice.load().refit(choice.options, saved, sentences))
        else:
            fitted = self.saved[choice.slot]
        setup = Setup(
            width=width,
            labels=self.labels,
            fitted=fitted,
            folder=folder,
            overridden=choice.overridden,
            device=self.device,
        )
        self.fitted[choice.slot] = fitted
        self.parts[choice.slot] = part = choice.build(setup, portable=portable)
        return part

    def stages(self, spec: Spec, sentences: Sequence[Sentence] = ()) -> list[Any]:
        """The encoder, the mixers and the heads, each told the width of the states it reads."""
        stages, width = [], 0
        for choice in spec.stages():
            stages.append(self.build(choice, sentences, width))
            if choice.kind in ("encoder", "mixer"):
                width = stages[-1].width
        return stages

    def segmenting(self, spec: Spec, sentences: Sequence[Sentence] = ()) -> list[PipelineStep]:
        return [Segmenting(self.build(choice, sentences)) for choice in spec.of_kind("segmenter")]

    def parsing(self, spec: Spec, sentences: Sequence[Sentence] = ()) -> list[PipelineStep]:
        return [Parsing(self.build(choice, sentences)) for choice in spec.of_kind("parser")]

    def after_network(self, spec: Spec, sentences: Sequence[Sentence] = ()) -> list[PipelineStep]:
        refiners, linkers, qualifiers = (
            [self.build(choice, sentences) for choice in spec.of_kind(kind)]
            for kind in ("refiner", "linker", "qualifier")
        )
        vocabularies = [refiner for refiner in refiners if isinstance(refiner, Vocabulary)]
        for vocabulary in vocabularies:
            refiners.remove(vocabulary)
            for linker in linkers:
                vocabulary.follow(linker)
        return [*refiners, *linkers, *vocabularies, *qualifiers]

    def around(self, spec: Spec, recognising: PipelineStep) -> list[PipelineStep]:
        """All the steps of a model that does not train, around the one that finds its mentions."""
        parsing = [] if spec.parses_only_to_teach() else self.parsing(spec)
        return [*self.segmenting(spec), *parsing, recognising, *self.after_network(spec)]


def _as_stored(fitted: Any) -> Any:
    """Through JSON now, so that the component sees the same values as after loading."""
    return json.loads(json.dumps(fitted))
