"""What the server takes and gives. These classes are its OpenAPI schemas."""

import json
from collections.abc import Collection
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from nerloom.errors import NerloomError

MAX_TEXTS = 10_000


class _Message(BaseModel):
    model_config = ConfigDict(use_attribute_docstrings=True)


class TagRequest(_Message):
    """Texts to tag, and which of their mentions to keep."""

    model_config = ConfigDict(extra="forbid", strict=True)

    texts: list[str] = Field(
        examples=[["Heparin was given for thrombosis."]], max_length=MAX_TEXTS, fail_fast=True
    )
    min_score: float | None = Field(default=None, ge=0, le=1, allow_inf_nan=False)
    """The minimum score of a mention."""
    labels: list[str] | None = Field(default=None, min_length=1, fail_fast=True)
    """Keep only the mentions with these labels. /health lists the model's."""
    format: Literal["json", "csv"] = "json"
    """csv gives the table of mentions, as `nerloom tag --to csv --to-option rows=mentions`."""


class Mention(_Message):
    """Offsets count Unicode code points, and the end is exclusive."""

    model_config = ConfigDict(extra="allow")

    start: int
    end: int
    label: str
    text: str
    score: float | None
    fragments: list[tuple[int, int]] | None = None
    """The parts of a discontinuous mention."""
    concept: str | None = None
    """Its id, if the model links. Several are joined by |."""
    concept_name: str | None = None
    concept_score: float | None = None
    concept_match: str | None = None
    """Why the concept was chosen: name, synonym, abbreviation, learned, near or broader."""
    concept_taxon: str | None = None
    """A gene's organism."""
    concept_ortholog: str | None = None
    """A gene's human ortholog."""
    concepts: list[dict[str, str | float]] | None = None
    """The concepts one by one, only where the keys above cannot hold them exactly."""
    attributes: dict[str, bool | int | float | str] | None = None
    """What else the model says of the mention, such as that it is negated."""


class TaggedText(_Message):
    """The same as a line of `nerloom tag --to jsonl`."""

    id: str
    """Its place in the request, counted from 1."""
    text: str
    entities: list[Mention]


class TagResponse(_Message):
    """One document for each text, in order."""

    documents: list[TaggedText]


class Health(_Message):
    """The model is loaded."""

    status: Literal["ok"] = "ok"
    model: str
    labels: list[str]
    needs_token: bool


class Refusal(_Message):
    """Why a request failed. It never quotes the request."""

    detail: str


def parse(body: bytes, labels: Collection[str]) -> TagRequest:
    """Raises `NerloomError` with the place of the fault, and nothing that the body says."""
    try:
        request = TagRequest.model_validate(json.loads(body))
    except ValidationError as error:
        raise NerloomError(_explain(error)) from None
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise NerloomError(f"the body is not JSON: it goes wrong at {place}.") from None
    except (ValueError, RecursionError):
        raise NerloomError("the body is not readable as JSON in UTF-8.") from None
    for index, label in enumerate(request.labels or ()):
        if label not in labels:
            raise NerloomError(f"labels[{index}]: unknown label. Valid: {', '.join(labels)}.")
    return request


def _explain(error: ValidationError) -> str:
    fault = error.errors()[0]
    key, *indexes = fault["loc"] or [None]
    if key not in TagRequest.model_fields or fault["type"] == "missing":
        others = "min_score, labels and format"
        return f'the body must be {{"texts": [...]}}, with no other keys but {others}.'
    if key == "texts" and fault["type"] == "too_long":
        return f"texts: over the limit of {MAX_TEXTS:,} in a request. Send fewer at a time."
    return f"{key}{''.join(f'[{index}]' for index in indexes)}: {fault['msg']}."
