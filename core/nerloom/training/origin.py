"""The saved model that a run goes on from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nerloom.data.reading import PathName
from nerloom.documents.sentence import Sentence, Span
from nerloom.errors import NerloomError, log
from nerloom.evaluation.label_rule import LabelRule
from nerloom.model import folder
from nerloom.model.assembly import Assembly
from nerloom.model.runner import Runner
from nerloom.model.steps import BATCH_PIECES
from nerloom.registry import Registry
from nerloom.specs.spec import Spec
from nerloom.specs.training import GENTLE_RATE, NEW_RATE
from nerloom.training.data import TrainingData

# The score from which a model's own mention is taught back to it.
REMEMBERED = 0.5


@dataclass(frozen=True)
class Origin:
    path: Path
    manifest: Mapping[str, Any]
    spec: Spec

    @classmethod
    def at(cls, model: PathName, registry: Registry) -> "Origin":
        path = folder.find(model)
        manifest = folder.read_manifest(path)
        if "export" in manifest:
            raise NerloomError(f"{path}: an export cannot train. Give --init the trained model.")
        return cls(path, manifest, folder.respecify(path, manifest, (), registry)[0])

    def settings(self) -> dict[str, Any]:
        """The model's spec, with the rate of pretrained weights unset again if it was implied."""
        settings = self.spec.decisive_settings()
        training = settings["training"]
        del training["passes"]  # they name the corpora that it learned from
        rate, pretrained = training["learning_rate"], training["pretrained_learning_rate"]
        untyped = (rate, pretrained) == (NEW_RATE, GENTLE_RATE)
        # The first release did not record what it had implied.
        if self.manifest.get("implied", untyped or rate == pretrained):
            del training["pretrained_learning_rate"]
            if untyped:
                del training["learning_rate"]
        return settings

    def label_rule(self, spec: Spec) -> LabelRule:
        saved = {old: new for old, new in self.spec.labels.items() if old in spec.labels}
        typed = dict(spec.labels.items() - saved.items())
        return LabelRule(known=self.manifest["labels"], typed=typed, saved=saved)

    def check(self, spec: Spec, out: Path) -> None:
        if out.resolve() == self.path.resolve():
            raise NerloomError(f"{out}: --init reads this folder. Choose another --out.")
        for key in ("encoder", "mixers"):
            if not self._has_same(key, spec):
                raise NerloomError(
                    f"the spec differs from {self.path} in its {key}. "
                    "Leave the spec out to use the model's own."
                )

    def assembly(self, spec: Spec, data: TrainingData) -> Assembly:
        """Takes over the stages that fit, and a segmenter that raw text cannot fit anew."""
        kinds, labels = {"encoder", "mixer"}, data.labels
        if self._has_same("decoder", spec) and set(labels) <= set(self.manifest["labels"]):
            kinds.add("decoder")
            labels = self.manifest["labels"]
        else:
            log.warning(f"the decoder starts anew, as {self.path} has another, or other labels.")
        if self._has_same("segmenter", spec) and not any(d.sentences for d in data.train):
            kinds.add("segmenter")
        fitted = folder.read_fitted(self.path)
        saved = {c.slot: fitted[c.slot] for c in spec.choices if c.kind in kinds}
        return Assembly(labels, saved, self.path / folder.COMPONENTS)

    def _has_same(self, key: str, spec: Spec) -> bool:
        return spec.as_dict()[key] == self.spec.as_dict()[key]


def with_own_mentions(
    sentences: Sequence[Sentence], network: Runner, labels: Collection[str]
) -> list[Sentence]:
    """Add the network's finds of labels that no data annotates, so that it does not lose them."""
    examples = [network.prepare(replace(sentence, spans=())) for sentence in sentences]
    taught = []
    for sentence, found in zip(sentences, network.predict(examples, BATCH_PIECES), strict=True):
        own = [
            span._replace(score=1.0)
            for span in found
            if isinstance(span, Span)
            if span.label in labels and span.label in sentence.unannotated
            if span.score >= REMEMBERED
            if all(gold.end <= span.start or span.end <= gold.start for gold in sentence.spans)
        ]
        taught.append(replace(sentence, spans=sorted([*sentence.spans, *own])))
    return taught
