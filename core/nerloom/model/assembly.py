"""Builds the components of one model in order, so that each is told its input width."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nerloom.contracts.parts import Part, Setup
from nerloom.documents.sentence import Sentence
from nerloom.model.network import Network
from nerloom.specs.spec import Choice, Spec


@dataclass
class Assembly:
    """Builds components: from training sentences, or else from what a model folder stored."""

    labels: Sequence[str]
    fitted: dict[str, Any] = field(default_factory=dict)
    folder: Path | None = None
    parts: dict[str, Part] = field(default_factory=dict)

    def build(self, choice: Choice, sentences: Sequence[Sentence] = (), width: int = 0) -> Any:
        if self.folder is None:
            # Through JSON now, so that the component sees the same values as after loading.
            learned = choice.entry.load().fit(choice.options, sentences)
            self.fitted[choice.slot] = json.loads(json.dumps(learned))
        setup = Setup(
            width=width,
            labels=self.labels,
            fitted=self.fitted.get(choice.slot),
            folder=self.folder and self.folder / choice.slot,
        )
        self.parts[choice.slot] = part = choice.build(setup)
        return part

    def network(self, spec: Spec, sentences: Sequence[Sentence] = ()) -> Network:
        stages = [self.build(spec.encoder, sentences)]
        for choice in [*spec.mixers, spec.decoder]:
            stages.append(self.build(choice, sentences, stages[-1].width))
        return Network(stages[0], stages[1:-1], stages[-1])
