"""The study file."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, ValidationError, model_validator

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


class Study(Options):
    base: str | Settings | None = None
    specs: list[str | Settings] | dict[str, str | Settings] | None = None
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
        if (self.base is None) == (not self.specs):
            raise ValueError("give either `base` or `specs`")
        if not all(self.vary.values()):
            raise ValueError("each key under `vary` needs at least one value")
        if "training.seed" in self.vary | self.set:
            raise ValueError("give the seeds under `seeds`")
        if self.folds and (self.split == "dev" or self.test_on or self.predictions):
            raise ValueError(
                "`folds` scores each fold of the train split, "
                "so it does not go with `split: dev`, `test_on` or `predictions`"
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
            shown = ".".join(map(str, location if fault["type"] == "missing" else key))
            faults.setdefault(key, ": ".join(filter(None, [places[key], shown, message])))
        heading = f"{plural(len(faults), 'fault')} in {path}:"
        raise NerloomError("\n  ".join([heading, *faults.values()])) from None
