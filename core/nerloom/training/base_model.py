"""The saved model that `--init` fine-tunes: what a run inherits from it, and what may differ."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from nerloom.data.reading import PathName
from nerloom.errors import NerloomError
from nerloom.model.builder import Builder
from nerloom.model.folder import MODEL_FILES, SavedModel
from nerloom.registry import Registry
from nerloom.scoring.label_rule import LabelRule
from nerloom.specs.fingerprint import content_hash
from nerloom.specs.layers import Overrides, SpecLike
from nerloom.specs.spec import Choice, Spec, load_spec
from nerloom.specs.training import NEW_RATE
from nerloom.training.data import TrainingData


@dataclass(frozen=True)
class BaseModel:
    saved: SavedModel
    spec: Spec

    @classmethod
    def open(cls, model: PathName, out: Path, registry: Registry) -> "BaseModel":
        saved = SavedModel.trained(model)
        if out.resolve() == saved.path.resolve():
            raise NerloomError(f"{out}: --init reads this folder. Choose another --out.")
        return cls(saved, saved.spec(registry))

    @cached_property
    def content_hash(self) -> str:
        return content_hash(self.saved.path / name for name in MODEL_FILES)

    def spec_of_run(self, own: SpecLike | None, overrides: Overrides, registry: Registry) -> Spec:
        """The user's own spec, or else this model's."""
        spec = load_spec(self.settings() if own is None else own, registry, overrides)
        return self.fitting(spec, is_own=own is not None)

    def fitting(self, spec: Spec, *, is_own: bool) -> Spec:
        """The spec, provided that the weights can serve it."""
        if is_own:  # so the user has named every file in it
            spec = replace(spec, choices=list(map(_all_overridden, spec.choices)))
        now = {inner.slot: inner for stage in spec.stages() for inner in stage.with_inner()}
        for stage in self.spec.of_kind("encoder", "mixer"):
            for before in stage.with_inner():
                if before.slot not in now or now[before.slot].entry != before.entry:
                    raise self.misfit([before.slot])
                if fixed := changed_options(before, now[before.slot], only_fixed=True):
                    raise self.misfit(fixed)
        return spec

    def label_rule(self, spec: Spec) -> LabelRule:
        saved = {old: new for old, new in self.spec.labels.items() if old in spec.labels}
        typed = dict(spec.labels.items() - saved.items())
        return LabelRule(known=self.saved.manifest["labels"], typed=typed, saved=saved)

    def builder(self, spec: Spec, data: TrainingData) -> Builder:
        """With this model's labels, unless the user has dropped them, and the data's."""
        builder = self.saved.builder(spec)
        kept = [label for label in builder.labels if spec.labels.get(label, label) is not None]
        labels = sorted({*kept, *data.labels})
        if set(labels) == set(builder.labels):
            return builder
        # What a decoder has fitted may depend on the labels.
        saved = {slot: fitted for slot, fitted in builder.saved.items() if slot != "decoder"}
        return replace(builder, labels=labels, saved=saved)

    def misfit(self, paths: list[str]) -> NerloomError:
        return NerloomError(
            f"the weights of {self.saved.path} do not fit, as the spec differs in its "
            f"{' and '.join(paths)}. Keep the base model's, or train without --init."
        )

    def settings(self) -> dict[str, Any]:
        """This model's spec, as a run that fine-tunes it inherits it."""
        settings = self.spec.decisive_settings()
        training = settings["training"]
        training["callbacks"] = self.saved.manifest["spec"]["training"].get("callbacks", [])
        del training["passes"]  # they name the corpora that it learned from
        del training["average"]  # in a shorter run, it would lag far behind what is learned
        implied = training["learning_rate"], self.spec.training.implied_pretrained_rate()
        if training["pretrained_learning_rate"] in implied:
            del training["pretrained_learning_rate"]  # so that it follows the user's rate
        # The rate of a first training would undo that training.
        training["learning_rate"] = min(training["learning_rate"], NEW_RATE)
        return settings


def _all_overridden(choice: Choice) -> Choice:
    return replace(choice, overridden=frozenset(type(choice.options).model_fields))


def changed_options(before: Choice, now: Choice, *, only_fixed: bool = False) -> list[str]:
    """The paths in which two choices of one component differ."""
    old, new = before.as_dict(), now.as_dict()
    options = before.options.fixed_by_training if only_fixed else old
    return [f"{now.slot}.{option}" for option in options if old[option] != new[option]]
