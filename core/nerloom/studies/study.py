"""The study file."""

import json
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    BeforeValidator,
    Discriminator,
    Field,
    JsonValue,
    Tag,
    ValidationError,
    model_validator,
)

from nerloom.contracts.component import Options
from nerloom.errors import NerloomError, plural, suggest
from nerloom.specs import yaml

Settings = dict[str, Any]
"""Values by dotted path in the spec."""
OneOrMore = Annotated[
    list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v), Field(min_length=1)
]


class Data(Options):
    corpora: OneOrMore
    """Names or folders. Several are merged for training, and each is scored on its own."""
    name: str | None = None
    set: Settings = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _bare(cls, value: Any) -> Any:
        return {"corpora": value} if isinstance(value, str | list) else value

    @property
    def title(self) -> str:
        return self.name or " + ".join(self.corpora)


class Predictions(Options):
    """Another tool's output, with one file for each of its seeds."""

    name: str
    corpus: str
    files: OneOrMore
    trained_on_dev: bool = False


class Published(Options):
    """Figures from a paper, as percentages by corpus. They are shown, and never ranked."""

    name: str
    protocol: str
    scores: dict[str, float]


class Range(Options):
    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def _ordered(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("`low` must be below `high`, and with `log` above 0")
        return self


Values = Annotated[
    Annotated[list[JsonValue], Field(min_length=1), Tag("list")] | Annotated[Range, Tag("range")],
    Discriminator(lambda values: "range" if isinstance(values, dict | Range) else "list"),
]


class SearchOptions(Options):
    trials: int = Field(ge=1)
    """For each cell."""
    space: dict[str, Values] = Field(min_length=1)
    prune: bool = True

    def probes(self) -> list[Settings]:
        """Each listed value and each end of a range, beside the first values of the other paths."""
        ends = {k: [v.low, v.high] if isinstance(v, Range) else v for k, v in self.space.items()}
        first: Settings = {path: values[0] for path, values in ends.items()}
        return [first, *(first | {path: v} for path, values in ends.items() for v in values[1:])]


class Study(Options):
    base: str | Settings | None = None
    specs: list[str | Settings] | dict[str, str | Settings] | None = None
    init: str | None = None
    """A model to fine-tune. Its spec serves if neither `base` nor `specs` is given."""
    search: SearchOptions | None = None
    vary: dict[str, list[Any] | dict[str | int, Settings]] = Field(default_factory=dict)
    set: Settings = Field(default_factory=dict)
    data: Annotated[list[Data], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)] = (
        Field(min_length=1)
    )
    seeds: list[Annotated[int, Field(ge=0, lt=2**32)]] = Field([0, 1, 2], min_length=1)
    split: Literal["test", "dev"] = "test"
    folds: int | None = Field(None, ge=2)
    """Cross-validate on the train split, or on data that has no splits."""
    shares: list[Annotated[float, Field(gt=0, le=1)]] = Field([1], min_length=1)
    """The shares of the training documents to learn from, for a learning curve."""
    test_on: OneOrMore | None = None
    """Other corpora on which every model is scored too."""
    predictions: list[Predictions] = Field(default_factory=list)
    published: list[Published] = Field(default_factory=list)

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        has_spec = self.base is not None or self.specs or self.init or "init" in self.vary
        if not has_spec or (self.base is not None and self.specs):
            raise ValueError("give either `base` or `specs`, or a model under `init`")
        searched = self.search.space if self.search else {}
        if not all(self.vary.values()):
            raise ValueError("each key under `vary` needs at least one value")
        if "training.seed" in (*self.vary, *self.set, *searched):
            raise ValueError("give the seeds under `seeds`")
        if self.folds and (self.split == "dev" or self.test_on or self.predictions or searched):
            raise ValueError(
                "`folds` scores each fold of the train split, "
                "so it does not go with `split: dev`, `test_on`, `predictions` or `search`"
            )
        lists: dict[str, list[Any]] = {
            "seeds": self.seeds,
            "data": [data.title for data in self.data],
            "shares": self.shares,
            "test_on": self.test_on or [],
        }
        for key, values in lists.items():
            if len(set(values)) < len(values):
                raise ValueError(f"`{key}` repeats a value")
        return self

    def scored(self, data: Data) -> list[str]:
        """The corpora on which a model is scored that learned from this data."""
        return list(dict.fromkeys([*data.corpora, *(self.test_on or ())]))


def label_of(value: Any) -> str:
    """A setting's value, in short."""
    if isinstance(value, list):
        return "+".join(map(label_of, value)) or "none"
    if isinstance(value, dict):
        options = " ".join(f"{key}={label_of(v)}" for key, v in value.items() if key != "name")
        return str(value.get("name", "")) + (f"({options})" if options else "")
    return value if isinstance(value, str) else json.dumps(value, default=str)


def read_study(path: Path) -> tuple[Study, dict[yaml.Key, str]]:
    """The study, and the place of each value in its file."""
    if not path.is_file():
        raise NerloomError(f"{path}: no such study file.")
    values, places = yaml.read(path, str(path))
    try:
        return Study.model_validate(values), places
    except ValidationError as error:
        faults: dict[yaml.Key, str] = {}
        for fault in error.errors():
            location, message = fault["loc"], fault["msg"].removeprefix("Value error, ")
            key = next(location[:n] for n in range(len(location), -1, -1) if location[:n] in places)
            if fault["type"] == "extra_forbidden" and len(location) == 1:
                message = f"unknown key. {suggest(location[0], Study.model_fields)}"
            shown = ".".join(map(str, (*key, location[-1]) if fault["type"] == "missing" else key))
            faults.setdefault(key, ": ".join(filter(None, [places[key], shown, message])))
        heading = f"{plural(len(faults), 'fault')} in {path}:"
        raise NerloomError("\n  ".join([heading, *faults.values()])) from None
