"""A validated spec, and the validation that reports every fault at once."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from pydantic import ValidationError

from nerloom.contracts.component import Kind, Options
from nerloom.contracts.parts import Setup
from nerloom.documents.labels import Renames
from nerloom.errors import NerloomError, plural, suggest
from nerloom.registry import Entry, Registry
from nerloom.specs.layers import LISTS, SINGLE, Draft, Overrides, SpecLike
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

    def build(self, setup: Setup | None = None) -> Any:
        return self.entry.load()(self.options, setup or Setup())

    def as_dict(self) -> dict[str, Any]:
        return {"name": self.entry.component.name, **self.options.model_dump(mode="json")}


@dataclass(frozen=True, kw_only=True)
class Spec:
    segmenter: Choice
    parser: Choice | None
    encoder: Choice
    mixers: Sequence[Choice]
    decoder: Choice
    refiners: Sequence[Choice]
    loggers: Sequence[Choice]
    labels: Renames
    training: TrainingOptions

    def pipeline(self) -> Iterator[Choice]:
        """The components that make up the model, in the order that text meets them."""
        yield self.segmenter
        if self.parser:
            yield self.parser
        yield from (self.encoder, *self.mixers, self.decoder, *self.refiners)

    def stages(self) -> list[Choice]:
        """Those that train."""
        return [self.encoder, *self.mixers, self.decoder]

    def as_dict(self) -> dict[str, Any]:
        """The spec with every default filled in."""
        single = {slot: (c := getattr(self, slot)) and c.as_dict() for slot in SINGLE}
        lists = {slot: [choice.as_dict() for choice in getattr(self, slot)] for slot in LISTS}
        rest = {"labels": dict(self.labels), "training": self.training.model_dump(mode="json")}
        return single | lists | rest

    def essence(self) -> dict[str, Any]:
        """All of the spec that bears on the trained model."""
        values = self.as_dict()
        del values["loggers"], values["training"]["checkpoint_minutes"]
        return values


def load_spec(spec: SpecLike, registry: Registry, overrides: Overrides = ()) -> Spec:
    return validate(Draft.of(spec, overrides), registry)


def validate(draft: Draft, registry: Registry) -> Spec:
    values = draft.values
    known = ["extends", *SINGLE, *LISTS, "labels", "training"]
    for slot in values:
        if slot == "extends":
            draft.fault((slot,), "only a spec itself can extend another.")
        elif slot not in known:
            draft.fault((slot,), f"unknown key. {suggest(slot, known)}")

    fields: dict[str, Any] = {"parser": None}
    for slot, kind in SINGLE.items():
        if slot != "parser" or values.get(slot) is not None:
            fields[slot] = choose(draft, (slot,), kind, values.get(slot), registry)
    for slot, kind in LISTS.items():
        items = values.get(slot) or []
        if not isinstance(items, list):
            draft.fault((slot,), f"must be a list, as in `{slot}: [NAME]`.")
            items = []
        chosen = (choose(draft, (slot, i), kind, item, registry) for i, item in enumerate(items))
        fields[slot] = [choice for choice in chosen if choice]

    labels = values.get("labels") or {}
    if not isinstance(labels, Mapping) or not all(
        isinstance(old, str) and isinstance(new, str | None) for old, new in labels.items()
    ):
        draft.fault(("labels",), "must map each old label to a new one, or to null to drop it.")
    training = _options(draft, ("training",), TrainingOptions, values.get("training") or {})

    if draft.faults or training is None:
        count = plural(len(draft.faults), "fault")
        raise NerloomError("\n  ".join([f"{count} in {draft.name}:", *draft.faults]))
    return Spec(**fields, labels=labels, training=training.resolved())


def default_segmenter(registry: Registry) -> Choice:
    draft = Draft.defaults()
    choice = choose(draft, ("segmenter",), "segmenter", draft.values["segmenter"], registry)
    if choice is None:
        raise NerloomError("\n".join(draft.faults))
    return choice


def choose(draft: Draft, key: Key, kind: Kind, value: Any, registry: Registry) -> Choice | None:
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
