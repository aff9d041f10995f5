"""Builds the components of one model in order, so that each is told its input width."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nerloom.contracts.parts import Part, Setup
from nerloom.contracts.portable import Portable
from nerloom.documents.sentence import Sentence
from nerloom.specs.spec import Choice, Spec

if TYPE_CHECKING:
    from nerloom.model.network import Network


@dataclass
class Assembly:
    """Builds components: from what a model folder stored, or else from training sentences."""

    labels: Sequence[str]
    saved: Mapping[str, Any] = field(default_factory=dict)
    """The fitted values of the slots to take from `folder`."""
    folder: Path | None = None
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
        setup = Setup(width=width, labels=self.labels, fitted=fitted, folder=folder)
        self.parts[choice.slot] = part = choice.build(setup)
        return part

    def network(self, spec: Spec, sentences: Sequence[Sentence] = ()) -> "Network":
        from nerloom.model.network import Network

        stages = [self.build(spec.encoder, sentences)]
        for choice in [*spec.mixers, spec.decoder]:
            stages.append(self.build(choice, sentences, stages[-1].width))
        return Network(stages[0], stages[1:-1], stages[-1])

    def portable(self, choice: Choice) -> Portable:
        """The half without torch of a saved stage."""
        folder = self.folder and self.folder / choice.slot
        setup = Setup(labels=self.labels, fitted=self.saved[choice.slot], folder=folder)
        return (choice.entry.load(portable=True) or Portable)(choice.options, setup)
