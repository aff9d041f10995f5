"""A validated spec, and the validation that reports every fault at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError

from nerloom.contracts.component import Options
from nerloom.contracts.kinds import KEYS, KINDS
from nerloom.contracts.parts import Setup
from nerloom.documents.labels import Renames
from nerloom.errors import NerloomError, plural, suggest
from nerloom.registry import Entry, Registry
from nerloom.specs.layers import Draft, Overrides, SpecLike
from nerloom.specs.training import TrainingOptions
from nerloom.specs.yaml import Key

SomeOptions = TypeVar("SomeOptions", bound=Options)


@dataclass(frozen=True)
class Choice:
    """A component with its options, in one slot of a spec."""

    slot: str
    """Its path in the spec, such as `encoder` or `mixers.1`."""
    entry: Entry
    options: Options

    @property
    def kind(self) -> str:
        return self.entry.component.kind

    def build(self, setup: Setup | None = None) -> Any:
        return self.entry.load()(self.options, setup or Setup())

    def as_dict(self) -> dict[str, Any]:
        return {"name": self.entry.component.name, **self.options.model_dump(mode="json")}


@dataclass(frozen=True, kw_only=True)
class Spec:
    choices: Sequence[Choice]
    """In the order that text meets them."""
    labels: Renames
    training: TrainingOptions

    def of_kind(self, kind: str) -> list[Choice]:
        return [choice for choice in self.choices if choice.kind == kind]

    def pipeline(self) -> list[Choice]:
        """The components that make up the model."""
        return [choice for choice in self.choices if choice.kind != "logger"]

    def stages(self) -> list[Choice]:
        """Those that train: the encoder, the mixers and the decoder."""
        return [choice for choice in self.choices if KINDS[choice.kind].trains]

    def as_dict(self) -> dict[str, Any]:
        """The spec with every default filled in."""
        values: dict[str, Any] = {}
        for key, kind in KEYS.items():
            chosen = [choice.as_dict() for choice in self.of_kind(kind.name)]
            values[key] = chosen if kind.number == "list" else next(iter(chosen), None)
        training = self.training.resolved().model_dump(mode="json")
        return values | {"labels": dict(self.labels), "training": training}

    def decisive_settings(self) -> dict[str, Any]:
        """All of the spec that bears on the trained model."""
        values = self.as_dict()
        del values["loggers"], values["training"]["checkpoint_minutes"]
        return values


def load_spec(spec: SpecLike, registry: Registry, overrides: Overrides = ()) -> Spec:
    return validate(Draft.of(spec, overrides), registry)


def validate(draft: Draft, registry: Registry) -> Spec:
    values = draft.values
    known = ["extends", *KEYS, "labels", "training"]
    for slot in values:
        if slot == "extends":
            draft.fault((slot,), "only a spec itself can extend another.")
        elif slot not in known:
            draft.fault((slot,), f"unknown key. {suggest(slot, known)}")

    choices: list[Choice | None] = []
    for key, kind in KEYS.items():
        value = values.get(key)
        if kind.number != "list":
            if kind.number == "one" or value is not None:
                choices.append(choose(draft, (key,), kind.name, value, registry))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                choices.append(choose(draft, (key, index), kind.name, item, registry))
        elif value:
            draft.fault((key,), f"must be a list, as in `{key}: [NAME]`.")

    labels = values.get("labels") or {}
    if not isinstance(labels, Mapping) or not all(
        isinstance(old, str) and isinstance(new, str | None) for old, new in labels.items()
    ):
        draft.fault(("labels",), "must map each old label to a new one, or to null to drop it.")
    training = _options(draft, ("training",), TrainingOptions, values.get("training") or {})

    if draft.faults or training is None:
        count = plural(len(draft.faults), "fault")
        raise NerloomError("\n  ".join([f"{count} in {draft.name}:", *draft.faults]))
    return Spec(choices=[choice for choice in choices if choice], labels=labels, training=training)


def default_segmenter(registry: Registry) -> Choice:
    draft = Draft.defaults()
    choice = choose(draft, ("segmenter",), "segmenter", draft.values["segmenter"], registry)
    if choice is None:
        raise NerloomError("\n".join(draft.faults))
    return choice


def choose(draft: Draft, key: Key, kind: str, value: Any, registry: Registry) -> Choice | None:
    """The component that a value names, or None after noting its faults in the draft."""
    if not isinstance(value, dict) or "name" not in value:
        names = ", ".join(entry.component.name for entry in registry.entries(kind))
        draft.fault(key, f"needs the name of one {kind}. Valid: {names or 'none'}.")
        return None
    try:
        entry = registry.find(kind, value["name"])
    except NerloomError as error:
        draft.fault(key, str(error))
        return None
    if entry.component.needs_parse and draft.values.get("parser") is None:
        names = ", ".join(parser.component.name for parser in registry.entries("parser"))
        draft.fault(key, f"{value['name']!r} needs a parse. Add `parser:` with one of: {names}.")
    given = {option: setting for option, setting in value.items() if option != "name"}
    options = _options(draft, key, entry.component.options, given)
    return None if options is None else Choice(".".join(map(str, key)), entry, options)


def _options(draft: Draft, key: Key, model: type[SomeOptions], given: Any) -> SomeOptions | None:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        for option, message in explain(error, model).items():
            draft.fault((*key, *option), message)
        return None


def explain(error: ValidationError, model: type[Options]) -> dict[Key, str]:
    """One message for each faulty option, though pydantic gives one for each type in a union."""
    messages: dict[Key, str] = {}
    for fault in error.errors():
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
            message = f"unknown option. {suggest(fault['loc'][0], model.model_fields)}"
        elif fault["type"] == "missing":
            message = "this option is required."
        elif fault["loc"]:
            message = f"{message}; got {fault['input']!r:.60}."
        messages.setdefault(fault["loc"][:1], message)
    return messages
