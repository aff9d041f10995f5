"""The saved model that a run goes on from."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nerloom.data.reading import PathName
from nerloom.documents.sentence import Sentence, Span
from nerloom.errors import NerloomError, log
from nerloom.model import folder
from nerloom.model.assembly import Assembly
from nerloom.model.runner import Runner
from nerloom.model.steps import BATCH_PIECES
from nerloom.registry import Registry
from nerloom.scoring.label_rule import LabelRule
from nerloom.specs.spec import Spec
from nerloom.specs.training import GENTLE_RATE, NEW_RATE, TrainingOptions
from nerloom.training.data import TrainingData

# The score from which a model's own mention is taught back to it.
REMEMBERED = 0.5
TUNING_RATE = 1e-3


@dataclass(frozen=True)
class Origin:
    path: Path
    manifest: Mapping[str, Any]
    spec: Spec
    lends_rate: bool = False
    """Whether the run has this model's learning rate, for want of one of its own."""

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
        if self._has_same("segmenter", spec) and not any(d.given_words for d in data.train):
            kinds.add("segmenter")
        fitted = folder.read_fitted(self.path)
        saved = {c.slot: fitted[c.slot] for c in spec.choices if c.kind in kinds}
        return Assembly(labels, saved, self.path / folder.COMPONENTS)

    def training(self, spec: Spec, assembly: Assembly) -> TrainingOptions:
        """A new decoder needs the rate of a first training, which would undo a trained one."""
        options = spec.training.resolved()
        if self.lends_rate and "decoder" in assembly.saved and options.learning_rate > TUNING_RATE:
            log.info(f"going on at a learning rate of {TUNING_RATE:g}")
            pretrained = min(options.pretrained_learning_rate or TUNING_RATE, TUNING_RATE)
            rates = {"learning_rate": TUNING_RATE, "pretrained_learning_rate": pretrained}
            return options.model_copy(update=rates)
        return options

    def _has_same(self, key: str, spec: Spec) -> bool:
        return spec.as_dict()[key] == self.spec.as_dict()[key]


def with_own_mentions(
    sentences: Sequence[Sentence], network: Runner, labels: Collection[str]
) -> list[Sentence]:
    """Let the network annotate the labels that no data does, so that it stays as it is on them.

    Where it finds none counts as much as where it does: left open, those labels would spread.
    """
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
        spans, still_open = sorted([*sentence.spans, *own]), {*sentence.unannotated} - {*labels}
        taught.append(replace(sentence, spans=spans, unannotated=still_open))
    return taught
