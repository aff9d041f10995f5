"""A validated spec, and the validation that reports every fault at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import PydanticUserError, ValidationError

from nerloom.contracts.component import Options
from nerloom.contracts.kinds import KEYS, KINDS
from nerloom.documents.labels import Renames
from nerloom.errors import NerloomError, plural, suggest
from nerloom.registry import Registry
from nerloom.specs.choice import Choice as Choice
from nerloom.specs.choice import inner_kinds
from nerloom.specs.layers import Draft, Overrides, SpecLike
from nerloom.specs.training import TrainingOptions
from nerloom.specs.yaml import Key

SomeOptions = TypeVar("SomeOptions", bound=Options)

POOLINGS = ("first", "mean")


@dataclass(frozen=True, kw_only=True)
class Spec:
    """A model's components, and how to train it."""

    choices: Sequence[Choice]
    """In the order that text meets them."""
    pooling: str
    """How a word's state comes from those of its pieces."""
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
        return values | {"pooling": self.pooling, "labels": dict(self.labels), "training": training}

    def decisive_settings(self) -> dict[str, Any]:
        """All of the spec that bears on the trained model."""
        values = self.as_dict()
        del values["loggers"], values["training"]["checkpoint_minutes"]
        return values


def load_spec(spec: SpecLike, registry: Registry, overrides: Overrides = ()) -> Spec:
    return validate(Draft.of(spec, overrides), registry)


def validate(draft: Draft, registry: Registry) -> Spec:
    values = draft.values
    known = ["extends", *KEYS, "pooling", "labels", "training"]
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

    pooling = values.get("pooling") or POOLINGS[0]
    if pooling not in POOLINGS:
        draft.fault(("pooling",), f"unknown pooling {pooling!r}. {suggest(pooling, POOLINGS)}")
    labels = values.get("labels") or {}
    if not isinstance(labels, Mapping) or not all(
        isinstance(old, str) and isinstance(new, str | None) for old, new in labels.items()
    ):
        draft.fault(("labels",), "must map each old label to a new one, or to null to drop it.")
    training = _options(draft, ("training",), TrainingOptions, values.get("training") or {})

    if training and training.layer_decay < 1 and not draft.faults:
        every = (inner for choice in choices if choice for inner in choice.with_inner())
        if not any(choice.entry.component.has_pretrained_layers for choice in every):
            draft.fault(("training", "layer_decay"), "this encoder has no pretrained layers.")
    if draft.faults or training is None:
        count = plural(len(draft.faults), "fault")
        raise NerloomError("\n  ".join([f"{count} in {draft.name}:", *draft.faults]))
    chosen = [choice for choice in choices if choice]
    return Spec(choices=chosen, pooling=pooling, labels=labels, training=training)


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
    model = entry.component.options
    for option, inner_kind in inner_kinds(model).items():
        field = model.model_fields[option]
        if option in given or not field.is_required():
            held = given.get(option, field.get_default(call_default_factory=True))
            given[option] = _choose_inner(draft, (*key, option), inner_kind, held, registry)
    options = _options(draft, key, model, given)
    return None if options is None else Choice(".".join(map(str, key)), entry, options)


def _choose_inner(draft: Draft, key: Key, kind: str, value: Any, registry: Registry) -> Any:
    if isinstance(value, list):
        return [_choose_inner(draft, (*key, n), kind, v, registry) for n, v in enumerate(value)]
    spelled_out = {"name": value} if isinstance(value, str) else value
    return choose(draft, key, kind, spelled_out, registry)


def _options(draft: Draft, key: Key, model: type[SomeOptions], given: Any) -> SomeOptions | None:
    try:
        return model.model_validate(given)
    except ValidationError as error:
        for option, message in explain(error, model).items():
            draft.fault((*key, *option), message)
    except PydanticUserError as error:
        reason = error.message.partition(". ")[0]
        draft.fault(key, f"its plugin gives an option a type that a spec cannot hold: {reason}.")
    return None


def explain(error: ValidationError, model: type[Options]) -> dict[Key, str]:
    """One message for each faulty option, though pydantic gives one for each type in a union."""
    messages: dict[Key, str] = {}
    for fault in error.errors():
        if fault["input"] is None and fault.get("ctx") == {"class": "Choice"}:
            continue  # a faulty component within the options, which is reported already
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] == "extra_forbidden" and len(fault["loc"]) == 1:
            message = f"unknown option. {suggest(fault['loc'][0], model.model_fields)}"
        elif fault["type"] == "missing":
            message = "this option is required."
        elif fault["loc"]:
            message = f"{message}; got {fault['input']!r:.60}."
        messages.setdefault(fault["loc"][:1], message)
    return messages
