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
from nerloom.specs.layers import Overrides, RawSpec, SpecLike
from nerloom.specs.training import FINE_TUNING_LIMIT, TrainingOptions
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

    def of_kind(self, *kinds: str) -> list[Choice]:
        return [choice for choice in self.choices if choice.kind in kinds]

    def pipeline(self) -> list[Choice]:
        """The components that make up the model."""
        return [choice for choice in self.choices if choice.kind != "logger"]

    def decisive_choices(self) -> list[Choice]:
        """The components that bear on the trained model: its own, and the callbacks."""
        return [*self.pipeline(), *self.training.callbacks]

    def stages(self) -> list[Choice]:
        """Those that train: the encoder, the mixers, the decoder and any other heads."""
        return [choice for choice in self.choices if KINDS[choice.kind].trains]

    def parses_only_to_teach(self) -> bool:
        """Whether nothing but a head reads the parses, so that tagging needs no parser."""
        others = (c for outer in self.choices if outer.kind != "head" for c in outer.with_inner())
        if any(choice.entry.component.needs_parse for choice in others):
            return False
        return bool(self.of_kind("head")) and not any(c.overridden for c in self.of_kind("parser"))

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
    return validate(RawSpec.of(spec, overrides), registry)


def validate(raw: RawSpec, registry: Registry) -> Spec:
    values = raw.values
    known = ["extends", *KEYS, "pooling", "labels", "training"]
    for slot in values:
        if slot == "extends":
            raw.fault((slot,), "only a spec itself can extend another.")
        elif slot not in known:
            raw.fault((slot,), f"unknown key. {suggest(slot, known)}")

    choices: list[Choice | None] = []
    for key, kind in KEYS.items():
        value = values.get(key)
        if kind.number != "list":
            if kind.number == "one" or value is not None:
                choices.append(choose(raw, (key,), kind.name, value, registry))
        elif isinstance(value, list):
            for index, item in enumerate(value):
                choices.append(choose(raw, (key, index), kind.name, item, registry))
        elif value:
            raw.fault((key,), f"must be a list, as in `{key}: [NAME]`.")

    pooling = values.get("pooling") or POOLINGS[0]
    if pooling not in POOLINGS:
        raw.fault(("pooling",), f"unknown pooling {pooling!r}. {suggest(pooling, POOLINGS)}")
    labels = values.get("labels") or {}
    if not isinstance(labels, Mapping) or not all(
        isinstance(old, str) and isinstance(new, str | None) for old, new in labels.items()
    ):
        raw.fault(("labels",), "must map each old label to a new one, or to null to drop it.")
    suited = _suited_training(raw, registry)
    training = _options(raw, ("training",), TrainingOptions, suited, registry)

    if training and training.layer_decay < 1 and not raw.faults:
        every = (inner for choice in choices if choice for inner in choice.with_inner())
        if not any(choice.entry.component.has_pretrained_layers for choice in every):
            raw.fault(("training", "layer_decay"), "this encoder has no pretrained layers.")
    if raw.faults or training is None:
        count = plural(len(raw.faults), "fault")
        raise NerloomError("\n  ".join([f"{count} in {raw.name}:", *raw.faults]))
    chosen = [choice for choice in choices if choice]
    return Spec(choices=chosen, pooling=pooling, labels=labels, training=training)


def _suited_training(raw: RawSpec, registry: Registry) -> Any:
    """The `training` section, less what an underlying spec set for an encoder that has changed."""
    given = raw.values.get("training") or {}

    def encoder(value: Any) -> Choice | None:
        return choose(RawSpec(raw.name, raw.values), ("encoder",), "encoder", value, registry)

    def suits(key: str, value: Any) -> bool:
        written_for = raw.encoders.get(key)
        if written_for in (None, raw.values.get("encoder")) or raw.is_overridden(("training", key)):
            return True
        before, now = encoder(written_for), encoder(raw.values.get("encoder"))
        if not (before and now):
            return True
        if key == "adversarial":  # its size goes with the scale of the encoder's vectors
            return before.entry == now.entry
        is_low_rate = key == "learning_rate" and isinstance(value, float)
        if key == "layer_decay" or (is_low_rate and value <= FINE_TUNING_LIMIT):
            return now.fine_tunes or not before.fine_tunes
        return True

    return {k: v for k, v in given.items() if suits(k, v)} if isinstance(given, dict) else given


def default_segmenter(registry: Registry) -> Choice:
    raw = RawSpec.defaults()
    choice = choose(raw, ("segmenter",), "segmenter", raw.values["segmenter"], registry)
    if choice is None:
        raise NerloomError("\n".join(raw.faults))
    return choice


def choose(raw: RawSpec, key: Key, kind: str, value: Any, registry: Registry) -> Choice | None:
    """The component that a value names, or None after noting its faults in the raw."""
    if not isinstance(value, dict) or "name" not in value:
        names = ", ".join(entry.component.name for entry in registry.entries(kind))
        raw.fault(key, f"needs the name of one {kind}. Valid: {names or 'none'}.")
        return None
    try:
        entry = registry.find(kind, value["name"])
    except NerloomError as error:
        raw.fault(key, str(error))
        return None
    if entry.component.needs_parse and raw.values.get("parser") is None:
        names = ", ".join(parser.component.name for parser in registry.entries("parser"))
        raw.fault(key, f"{value['name']!r} needs a parse. Add `parser:` with one of: {names}.")
    given = {option: setting for option, setting in value.items() if option != "name"}
    model = entry.component.options
    options = _options(raw, key, model, given, registry)
    overridden = frozenset(name for name in model.model_fields if raw.is_overridden((*key, name)))
    return None if options is None else Choice(".".join(map(str, key)), entry, options, overridden)


def _choose_inner(raw: RawSpec, key: Key, kind: str, value: Any, registry: Registry) -> Any:
    if isinstance(value, list):
        return [_choose_inner(raw, (*key, n), kind, v, registry) for n, v in enumerate(value)]
    spelled_out = {"name": value} if isinstance(value, str) else value
    return choose(raw, key, kind, spelled_out, registry)


def _options(
    raw: RawSpec, key: Key, model: type[SomeOptions], given: Any, registry: Registry
) -> SomeOptions | None:
    for option, inner_kind in inner_kinds(model).items():
        field = model.model_fields[option]
        if isinstance(given, dict) and (option in given or not field.is_required()):
            held = given.get(option, field.get_default(call_default_factory=True))
            if field.annotation == list[Choice] and not isinstance(held := held or [], list):
                raw.fault((*key, option), f"must be a list, as in `{option}: [NAME]`.")
                return None
            given[option] = _choose_inner(raw, (*key, option), inner_kind, held, registry)
    try:
        return model.model_validate(given)
    except ValidationError as error:
        for path, message in explain(error, model).items():
            raw.fault((*key, *path), message)
    except PydanticUserError as error:
        reason = error.message.partition(". ")[0]
        raw.fault(key, f"its plugin gives an option a type that a spec cannot hold: {reason}.")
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
