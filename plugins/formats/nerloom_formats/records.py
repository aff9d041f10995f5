"""The shapes that a JSON record of text and mentions comes in."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Any, Self

from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from nerloom.api import Document, Entity, Offsets, Source, join_words
from nerloom_formats import JsonlOptions
from nerloom_formats.tagged import entities_of, guess_scheme

_SPAN_KEYS = ("entities", "entity_mentions", "spans", "label", "labels")
_TAG_KEYS = ("ner_tags", "tags", "labels", "ner")


def _from_triple(value: Any) -> Any:
    is_triple = isinstance(value, list) and len(value) == 3
    return dict(zip(("start", "end", "label"), value, strict=True)) if is_triple else value


class Mention(BaseModel):
    model_config = ConfigDict(extra="allow", allow_inf_nan=False)

    start: int = Field(ge=0)
    end: int
    label: str = Field(min_length=1, validation_alias=AliasChoices("label", "type", "entity_type"))
    text: Any = None
    score: float | None = None
    fragments: tuple[Offsets, ...] = ()
    well_formed: bool = True

    @model_validator(mode="after")
    def _runs_forward(self) -> Self:
        if not all(0 <= start < end for start, end in [(self.start, self.end), *self.fragments]):
            raise ValueError("a mention must end after it starts")
        return self

    def entity(self, start: int, end: int) -> Entity:
        return Entity(
            start,
            end,
            self.label,
            text=self.text if isinstance(self.text, str) else "",
            score=self.score,
            fragments=self.fragments,
            well_formed=self.well_formed,
            extra=self.model_extra or {},
        )


class Parts(BaseModel):
    entities: list[Annotated[Mention, BeforeValidator(_from_triple)]]
    sentences: list[list[Offsets]] | None


def to_document(record: Any, options: JsonlOptions, source: Source, line: int) -> Document:
    """Raises ValueError for a malformed record. Keys that are not understood go to `extra`."""
    if not isinstance(record, dict):
        raise ValueError("each line must be one JSON object")
    given_id = record.pop("id", None)
    name = record.get("sent_id", f"{source.stem}-{line}") if given_id is None else given_id
    text = record.pop("text", None)
    tokens = _take(record, ("tokens", "words"), (str,)) if "sentences" not in record else None
    tags = _take(record, _TAG_KEYS, (str, int)) if tokens is not None else None
    in_tokens = text is None or "entity_mentions" in record
    spans = _take(record, _SPAN_KEYS, (dict, list))
    if spans is None and record.get("entities") is not None:
        raise ValueError("`entities` must be a list of objects with start, end and label")
    parts = Parts.model_validate(
        {"entities": spans or [], "sentences": record.pop("sentences", None)}
    )

    sentences = parts.sentences
    if tokens is not None:
        if spans and not in_tokens and options.offsets is None:
            raise ValueError(
                "with both a text and tokens, spans could count either: "
                "give --option offsets=characters or --option offsets=tokens"
            )
        in_tokens = in_tokens or options.offsets == "tokens"
        text, sentences = _locate(tokens, text)
    if not isinstance(text, str):
        raise ValueError("a record needs `text` as a string, or `tokens` as a list of strings")
    words = [word for sentence in sentences or () for word in sentence]
    edges = [0, *(edge for word in words for edge in word), len(text)]
    if (
        any(a > b for a, b in pairwise(edges))
        or any(a == b for a, b in words)
        or [] in (sentences or ())
    ):
        raise ValueError("words and sentences must be in order, inside the text, and not empty")

    entities = [] if tags is None else _from_tags(words, tags, options)
    for mention in parts.entities:
        start, end = mention.start, mention.end
        if tokens is not None and in_tokens:
            if end > len(words):
                raise ValueError(f"a span ends at token {end} of {len(words)}")
            start, end = words[start][0], words[end - 1][1]
            if "".join(str(mention.text).split()) == "".join(text[start:end].split()):
                mention.text = None  # the same but for the spacing, which tokens do not record
        entities.append(source.verified(mention.entity(start, end), text, line))
    return Document(str(name), text, entities, sentences=sentences, extra=record)


def _take(record: dict[str, Any], keys: Sequence[str], kinds: tuple[type, ...]) -> list[Any] | None:
    """Remove and return the first of these keys that holds a list of such values."""
    for key in keys:
        if isinstance(values := record.get(key), list) and all(
            isinstance(v, kinds) for v in values
        ):
            return record.pop(key)
    return None


def _locate(tokens: Sequence[str], text: Any) -> tuple[Any, list[list[Offsets]]]:
    if not isinstance(text, str):
        return join_words([tokens] if tokens else [])
    words, position = [], 0
    for token in tokens:
        if (start := text.find(token, position)) < 0:
            raise ValueError(f"the token {token!r} is not in the text after offset {position}")
        position = start + len(token)
        words.append((start, position))
    return text, [words] if words else []


def _from_tags(words: Sequence[Offsets], tags: list[Any], options: JsonlOptions) -> list[Entity]:
    if len(tags) != len(words):
        raise ValueError(f"{len(words)} tokens have {len(tags)} tags")
    names = dict(enumerate(options.tags or ()))
    for tag in tags:
        if tag == "" or (isinstance(tag, int) and tag not in names):
            raise ValueError(f"the tag {tag!r} has no name: give --option 'tags=[O, B-X, I-X]'")
    tags = [names.get(tag, tag) for tag in tags]
    return entities_of(words, tags, guess_scheme(tags))


def entity_record(entity: Entity) -> dict[str, Any]:
    record = {name: getattr(entity, name) for name in ("start", "end", "label", "text", "score")}
    if entity.fragments:
        record["fragments"] = entity.fragments
    if not entity.well_formed:
        record["well_formed"] = False
    return record | entity.extra | record


def explain(error: Exception) -> str:
    """What is wrong with a record, in one sentence."""
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    return f"{error}."
