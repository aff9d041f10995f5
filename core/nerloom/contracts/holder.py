"""A base for a stage that holds other stages, as `stack` and `parallel` do."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any, TypeVar

from nerloom.contracts.parts import Setup
from nerloom.contracts.portable import Arrays, Features, Portable
from nerloom.documents.sentence import Sentence

Value = TypeVar("Value")


class Holder(Portable):
    """Checks, fits, builds, prepares, collates and saves the stages that its options hold.

    Its half on torch puts `members` in an `nn.ModuleList`, and its `forward` gives member N the
    inputs `share_of(N, inputs)`.
    """

    @classmethod
    def held(cls, options: Any) -> Sequence[Any]:
        """The `Choice` of each member, from the options."""
        raise NotImplementedError

    @classmethod
    def check(cls, options: Any) -> None:
        for choice in cls.held(options):
            choice.load().check(choice.options)

    @classmethod
    def fit(cls, options: Any, sentences: Sequence[Sentence]) -> list[Any]:
        return [choice.load().fit(choice.options, sentences) for choice in cls.held(options)]

    def __init__(self, options: Any, setup: Setup) -> None:
        super().__init__(options, setup)
        self.members: list[Any] = []
        """The stages; in an export, their halves without torch."""
        on_torch = hasattr(self, "forward")
        for n, choice in enumerate(self.held(options)):
            own = replace(
                setup,
                width=self.input_width(n, setup.width) if on_torch else 0,
                fitted=setup.fitted[n],
                folder=setup.folder and setup.folder / str(n),
            )
            self.members.append(choice.build(own, portable=not on_torch))

    def input_width(self, n: int, width: int) -> int:
        """That of the states that member N reads, given the holder's. Those before it are built."""
        return width

    @staticmethod
    def share_of(n: int, values: Mapping[str, Value]) -> dict[str, Value]:
        """The features or inputs of member N, under its own names."""
        prefix = f"{n}."
        return {k.removeprefix(prefix): v for k, v in values.items() if k.startswith(prefix)}

    def prepare(self, sentence: Sentence) -> Features:
        return _together(member.prepare(sentence) for member in self.members)

    def collate(self, batch: Sequence[Features]) -> Arrays:
        return _together(
            member.collate([self.share_of(n, features) for features in batch])
            for n, member in enumerate(self.members)
        )

    def batch_cost(self, features: Features) -> int:
        costs = (m.batch_cost(self.share_of(n, features)) for n, m in enumerate(self.members))
        return max(costs, default=0)

    def known_names(self) -> Mapping[str, Sequence[str]]:
        known: dict[str, list[str]] = {}
        for member in self.members:
            for label, names in member.known_names().items():
                known.setdefault(label, []).extend(names)
        return known

    def save(self, folder: Path) -> None:
        for n, member in enumerate(self.members):
            (folder / str(n)).mkdir(exist_ok=True)
            member.save(folder / str(n))

    def pretrained_parameters(self) -> Iterable[Any]:
        """Those of its members."""
        return chain.from_iterable(member.pretrained_parameters() for member in self.members)

    def pretrained_layers(self) -> Sequence[Iterable[Any]]:
        """Those of its members, level at the top."""
        downwards = (reversed(member.pretrained_layers()) for member in self.members)
        return [list(chain(*level)) for level in zip_longest(*downwards, fillvalue=())][::-1]

    def before_export(self) -> None:
        """Passed on to its members."""
        for member in self.members:
            member.before_export()


def _together(each: Iterable[Mapping[str, Value]]) -> dict[str, Value]:
    return {f"{n}.{name}": value for n, own in enumerate(each) for name, value in own.items()}
