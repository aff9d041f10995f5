"""What readers keep in `extra` for their writers. A user's record may have a key of that name."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config
from typing_extensions import TypedDict

from nerloom.api import Document, Entity, Target

Owner = TypeVar("Owner", Document, Entity)

_closed = with_config(ConfigDict(extra="forbid"))


@_closed
class _PubTator(TypedDict, total=False):
    title_end: int
    relations: list[list[str]]
    no_mentions: bool


@_closed
class _Conll(TypedDict, total=False):
    comments: list[tuple[int, str]]
    marker: str
    rows: list[list[list[str]]]
    word: int
    tag: int


@with_config(ConfigDict(extra="ignore"))
class _BioCDocument(TypedDict):
    passages: list[dict[str, Any]]
    mentions: list[Any]


@_closed
class _BioC(TypedDict):
    collection: dict[str, Any]
    document: _BioCDocument


class _BioCAnnotation(TypedDict):
    infons: dict[str, Any]


_BratLines = list[Annotated[str, Field(pattern=r"^\S+\t")]]


@_closed
class _Brat(TypedDict):
    lines: _BratLines


_SHAPES: dict[tuple[type, str], Any] = {
    (Document, "bioc"): _BioC,
    (Document, "brat"): _Brat | _BratLines,
    (Document, "conll"): _Conll,
    (Document, "conllu"): list[list[list[str]]],
    (Document, "pubtator"): _PubTator,
    (Entity, "bioc"): _BioCAnnotation,
    (Entity, "brat"): Annotated[str, Field(pattern=r"^T\S*$")],
    (Entity, "pubtator"): list[str],
}


def only_ours(documents: Iterable[Document], key: str, target: Target) -> Iterator[Document]:
    """The documents without what a user has put under a format's key, which is counted as lost."""

    def checked(owner: Owner, noun: str) -> Owner:
        if key not in owner.extra or _is_ours(type(owner), key, owner.extra[key]):
            return owner
        target.losses[f"{noun}' {key!r} details"] += 1
        return replace(owner, extra={k: v for k, v in owner.extra.items() if k != key})

    for document in documents:
        entities = [checked(entity, "mentions") for entity in document.entities]
        yield replace(checked(document, "documents"), entities=entities)


def _is_ours(owner: type, key: str, value: Any) -> bool:
    try:
        _adapter(owner, key).validate_python(value)
    except (KeyError, ValidationError):
        return False
    return True


@cache
def _adapter(owner: type, key: str) -> TypeAdapter[Any]:
    return TypeAdapter(_SHAPES[owner, key])
