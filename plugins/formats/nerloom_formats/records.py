"""The shapes that a JSON record of text and mentions comes in."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from pydantic import BaseModel, ValidationError

from nerloom.api import Document, Entity, Offsets, Source, join_words
from nerloom_formats import JsonlOptions
from nerloom_formats import spans as shapes
from nerloom_formats.details import take_details, upgrade
from nerloom_formats.record_texts import Record, RecordTexts, take_id, unwrapped
from nerloom_formats.spans import Mention, Utf16
from nerloom_formats.tagged import entities_of, read_tag
from nerloom_formats.text_columns import TOKEN_KEYS

__all__ = ["Record", "explain", "to_documents"]

_TAG_KEYS = ("ner_tags", "bio_tags", "iob_tags", "ner_labels", "tags", "labels", "ner")
_DOCCANO_KEYS = ("Comments", "relations", "cats")
_REFUSED = ("reject", "ignore")
_WHICH_UNIT = (
    "an emoji or the like comes before a span, and was counted as one character. "
    "If doccano wrote this, give --from doccano; if not, --option offsets=characters."
)


class Parts(BaseModel):
    entities: list[Mention]
    sentences: list[list[Offsets]] | None


def to_documents(
    records: Iterable[tuple[int, Any]], options: JsonlOptions, source: Source
) -> Iterator[Document]:
    """The documents of records, each after its line. Keys that are not understood go to `extra`."""
    number, texts = 0, RecordTexts(source)
    for line, record, own_options in unwrapped(records, options):
        number = max(line, number + 1)  # an array may be all on one line
        match record:
            case [str(text), dict(annotations)]:  # as spaCy's examples have it
                record = {"text": text, **annotations}
            case {"answer": answer} if answer in _REFUSED:  # as Prodigy marks it
                source.omit("records whose answer is reject or ignore")
                continue
        try:
            if document := _document(record, f"{source.id}-{number}", own_options, texts, line):
                yield document
        except (ValueError, RecursionError) as error:
            source.invalid(line, explain(error))
    texts.check_all_found()


def explain(error: Exception) -> str:
    """What is wrong with a record, in one sentence."""
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}."
    return f"{error}."


def _document(
    record: Any, default_id: str, options: JsonlOptions, texts: RecordTexts, line: int
) -> Document | None:
    source = texts.source
    if not isinstance(record, dict):
        raise ValueError("each record must be one JSON object")
    details = take_details(record, Document)
    is_gliner = "tokenized_text" in record
    counts_tokens = is_gliner or "entity_mentions" in record or options.offsets == "tokens"
    sentences = record.pop("sentences") if _is_nested(record.get("sentences", 0)) else None
    tokens = _take(record, TOKEN_KEYS, (str,)) if sentences is None else None
    tags = _take(record, _TAG_KEYS, (str, int)) if tokens is not None else None
    spans = _take_spans(record, source)
    keys = list(record)  # with the id, as a PMID shows that a title is the text
    name = take_id(record, options)
    name = record.get("sent_id", default_id) if name is None else name
    if tokens is not None and not options.text_column:
        text = given if isinstance(given := record.pop("text", None), str) else None
    elif (text := texts.take(record, keys, options.text_column, spans)) is None:
        return None
    objects = [_named(span, options.tags) for span in shapes.as_objects(spans or [], is_gliner)]
    parts = Parts.model_validate({"entities": objects, "sentences": sentences})

    sentences = parts.sentences
    counts_tokens = tokens is not None and (counts_tokens or text is None)
    if tokens is not None:
        if spans and not counts_tokens and options.offsets is None:
            raise ValueError(
                "with both a text and tokens, spans could count either: "
                "give --option offsets=characters or --option offsets=tokens"
            )
        text, sentences = _locate(tokens, text)
    assert text is not None
    words = _words(sentences or [], text)

    entities = [] if tags is None else _from_tags(words, tags, options)
    if counts_tokens:
        entities += _on_tokens(parts.entities, words, text)
    elif spans:
        in_units = _counts_units(record, spans, options)
        if in_units is None and Utf16(text[: max(m.end for m in parts.entities)]).wide:
            source.warn(line, _WHICH_UNIT)
        entities += _on_text(parts.entities, text, bool(in_units))
    entities = [source.verified(entity, text, line) for entity in entities]
    for key, value in record.items():
        if shapes.holds_annotations(value):
            source.omit(f"records' annotations under the key {key!r}, which is not read")
    document = Document(str(name), text, entities, words=sentences, extra=record, details=details)
    return upgrade(document)


def _take_spans(record: Record, source: Source) -> list[Any] | None:
    found = [key for key, value in record.items() if shapes.holds_regions(value)]
    found += [key for key in shapes.LOOSE_SPAN_KEYS if shapes.holds_spans(record.get(key))]
    spans = _take(record, [*shapes.SPAN_KEYS, *found], (dict, list))
    if spans is None:
        if record.pop("entities", None) is not None:
            raise ValueError("`entities` must be a list of objects with start, end and label")
        return None
    kept = [s for s in spans if not (isinstance(s, dict) and s.get("answer") in _REFUSED)]
    source.omit("spans whose answer is reject or ignore", len(spans) - len(kept))
    return kept


def _named(span: Any, names: Sequence[str] | None) -> Any:
    """Early versions of doccano export a label's number."""
    match span:
        case {"label": int(number)} if names and 0 <= number < len(names):
            return span | {"label": names[number]}
        case {"label": int(number)}:
            fix = "list the names from number 0 with --option 'tags=[O, Drug, Disease]'"
            raise ValueError(f"the label {number} has no name: {fix}")
    return span


def _take(record: Record, keys: Sequence[str], kinds: tuple[type, ...]) -> list[Any] | None:
    """Remove and return the first of these keys that holds a list of such values."""
    for key in keys:
        values = record.get(key)
        if isinstance(values, list) and all(isinstance(value, kinds) for value in values):
            return record.pop(key)
    return None


def _is_nested(value: Any) -> bool:
    """Our `sentences` hold offsets. A user's may be a count, or strings."""
    match value:
        case None | [] | [[], *_] | [[list(), *_], *_]:
            return True
    return False


def _locate(tokens: Sequence[str], text: str | None) -> tuple[str, list[list[Offsets]]]:
    if text is None:
        return join_words([tokens] if tokens else [])
    words, position = [], 0
    for token in tokens:
        if (start := text.find(token, position)) < 0:
            raise ValueError(f"the token {token!r} is not in the text after offset {position}")
        position = start + len(token)
        words.append((start, position))
    return text, [words] if words else []


def _words(sentences: list[list[Offsets]], text: str) -> list[Offsets]:
    words = [word for sentence in sentences for word in sentence]
    edges = [0, *(edge for word in words for edge in word), len(text)]
    if any(a > b for a, b in pairwise(edges)) or any(a == b for a, b in words) or [] in sentences:
        raise ValueError("words and sentences must be in order, inside the text, and not empty")
    return words


def _from_tags(words: Sequence[Offsets], tags: list[Any], options: JsonlOptions) -> list[Entity]:
    if len(tags) != len(words):
        raise ValueError(f"{len(words)} tokens have {len(tags)} tags")
    return entities_of(words, [read_tag(str(tag), options.tags) for tag in tags])


def _on_tokens(mentions: list[Mention], words: Sequence[Offsets], text: str) -> Iterator[Entity]:
    for mention in mentions:
        if mention.end > len(words):
            raise ValueError(f"a span ends at token {mention.end} of {len(words)}")
        start, end = words[mention.start][0], words[mention.end - 1][1]
        if "".join(str(mention.text).split()) == "".join(text[start:end].split()):
            mention.text = None  # the same but for the spacing, which tokens do not record
        yield mention.entity(start, end)


def _on_text(mentions: list[Mention], text: str, in_units: bool) -> Iterator[Entity]:
    offsets = Utf16(text if in_units else "")
    for mention in mentions:
        start, end = offsets.characters(mention.start), offsets.characters(mention.end)
        if start == end:
            raise ValueError(f"the span {mention.start}-{mention.end} is half of a character")
        yield mention.entity(start, end)


def _counts_units(record: Record, spans: list[Any], options: JsonlOptions) -> bool | None:
    """doccano counts UTF-16 code units. None for its shapes without its keys: others use them."""
    if options.offsets:
        return options.offsets == "utf-16"
    if isinstance(spans[0], dict) and "start_offset" not in spans[0]:
        return False
    return any(isinstance(record.get(key), list) for key in _DOCCANO_KEYS) or None
