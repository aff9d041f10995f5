"""Label Studio: tasks with predictions go in, and annotations come back. Offsets are characters."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from nerloom.api import Document, Entity, Format, Match, NerloomError, Source, Target, columns_of
from nerloom_formats import JsonlOptions, TableOptions
from nerloom_formats.json_records import first_record, is_json, json_line, json_records
from nerloom_formats.records import Record, explain, to_documents
from nerloom_formats.spans import holds_regions
from nerloom_formats.tables.delimited import heading_names, table_records
from nerloom_formats.tables.rows import AS_RECORDS
from nerloom_formats.tables.writing import count_beyond_columns, count_beyond_spans, sections_cell

# Two of the three exports replace `id` by the number of the task.
DOCUMENT_ID = "document_id"

_BOOKKEEPING = (
    "annotation_id", "created_at", "updated_at", "lead_time", "agreement", "was_cancelled",
)  # fmt: skip
_OWN = ("id", "text", "label", "entities", DOCUMENT_ID, "annotator", *_BOOKKEEPING)
_UNFINISHED = "tasks that nobody has annotated"
_UNCHECKED = (
    "these tasks have no annotations, and unchecked predictions are not gold. Import the tasks "
    "into Label Studio, annotate them, and use its export."
)
_NO_TEXT = (
    "this task has a file's address in place of its text, so its mentions cannot be read. "
    "Put each file's text under `text`, or import the texts into Label Studio as tasks."
)
_OUTVOTED = "further annotations of a task that has several"
# A project whose <Text> has valueType="url" exports where each text is, and not the text.
_ADDRESS = re.compile(
    r"(s3|gs|azure-blob|file)://.+|(/data/|upload/).+"
    r"|(https?://|/)\S+\.(txt|text|md|html?)(\?\S*)?",
    re.I,
)
_LINK = re.compile(r"https?://\S+")

Records = Iterator[tuple[int, Any]]


class _Annotation(BaseModel):
    result: list[Record] | None = None
    was_cancelled: bool | None = None
    skipped: bool | None = None
    ground_truth: bool | None = None
    created_at: Any = None


class _Task(BaseModel):
    id: Any = None
    data: Record
    annotations: list[_Annotation] | None = Field(
        None, validation_alias=AliasChoices("annotations", "completions")
    )
    predictions: list[Any] = []


class LabelStudio(Format):
    suffixes = (".label-studio.json",)

    @classmethod
    def match(cls, source: Source) -> Match:
        if not is_json(source.head):
            found = {"annotation_id", "annotator"} <= set(map(_as_exported, heading_names(source)))
        elif record := first_record(source):
            found = _is_task(record) or {"annotation_id", "annotator"} <= record.keys()
        else:  # a task longer than the head
            found = bool(re.search(r'"(from_name|annotation_id)"\s*:', source.head))
        return Match.CERTAIN if found else Match.NO

    def keeps(self, key: str) -> bool:
        return True  # `write` counts what it loses, since that depends on the values

    def read(self, source: Source) -> Iterator[Document]:
        given = self.options.model_dump()
        if source.head.lstrip().startswith(("[", "{")):
            records, options = json_records(source), JsonlOptions(**given)
        else:
            records, options = table_records(source, TableOptions(**given)), AS_RECORDS
        return to_documents(self._finished(records, source), options, source)

    def write(self, documents: Iterable[Document], target: Target) -> None:
        target.stream.write("[")
        for number, document in enumerate(documents):
            count_beyond_columns(document, target)
            count_beyond_spans(document, target, ["score"])
            target.stream.write(f"{',' if number else ''}\n{json_line(_task(document))}")
        target.stream.write("\n]\n")

    def _finished(self, records: Records, source: Source) -> Records:
        """One record for each task that was annotated."""
        seen: set[str] = set()
        for line, record in records:
            if isinstance(record, dict):
                try:
                    is_task = _is_task(record)
                    record = _of_task(record, source) if is_task else _of_row(record, seen, source)
                except ValidationError as error:
                    source.invalid(line, f"not a Label Studio task: {explain(error)}")
                    continue
                if record is None:
                    continue
                if _holds_address(record):
                    source.invalid(line, _NO_TEXT)
                    continue
                if not self.options.id_column and (name := record.pop(DOCUMENT_ID, None)):
                    record["id"] = name
            yield line, record


def _as_exported(name: str) -> str:
    """One of Label Studio's own columns may have been retyped, as `Annotation ID`."""
    plain = name.lower().replace(" ", "_")
    return plain if plain in (*_BOOKKEEPING, "annotator", DOCUMENT_ID) else name


def _is_task(record: Record) -> bool:
    return isinstance(record.get("data"), dict) and "text" not in record


def _holds_address(record: Record) -> bool:
    """A text may be a bare link too, but then its mentions quote it."""
    text = str(record.get("text") or "").strip()
    if not (_ADDRESS.fullmatch(text) or _LINK.fullmatch(text)):
        return False
    regions: Any = record.get("entities") or record.get("label")
    if not holds_regions(regions):
        return DOCUMENT_ID not in record and bool(_ADDRESS.fullmatch(text))
    start, end, quoted = (regions[0].get(key) for key in ("start", "end", "text"))
    return not (isinstance(start, int) and isinstance(end, int) and text[start:end] == quoted)


def _of_task(record: Record, source: Source) -> Record | None:
    """Its ground truth, or else its latest annotation. A task not yet imported has predictions."""
    task = _Task.model_validate(record)
    if task.annotations is None:
        if source.is_gold:
            raise NerloomError(f"{source.name}: {_UNCHECKED}")
        done = [_Annotation.model_validate(prediction) for prediction in task.predictions]
        done = done or [_Annotation()]
    else:
        done = [a for a in task.annotations if not (a.was_cancelled or a.skipped)]
    if not done:
        source.omit(_UNFINISHED)
        return None
    source.omit(_OUTVOTED, len(done) - 1)
    chosen = max(reversed(done), key=lambda a: (bool(a.ground_truth), str(a.created_at or "")))
    regions = []
    for result in chosen.result or []:
        value = result.get("value", {})
        if holds_regions([value]) and value["labels"]:
            # A corrected region still has the score of the prediction that it came from.
            regions.append(value | {"score": None if task.annotations else result.get("score")})
        else:
            source.omit("results that are no labelled span, such as relations and choices")
    return {"id": task.id} | task.data | {"entities": regions}


def _of_row(record: Record, seen: set[str], source: Source) -> Record | None:
    """JSON-MIN and CSV have a row for each annotation, the latest first."""
    record = record.pop("table") | record if isinstance(record.get("table"), dict) else record
    record = {_as_exported(key): value for key, value in record.items()}
    is_cancelled = str(record.get("was_cancelled")).lower() == "true"
    if is_cancelled or record.get("annotation_id", True) in (None, ""):
        source.omit(_UNFINISHED)
        return None
    task = repr([record.get(key) for key in ("id", DOCUMENT_ID)])
    if "id" in record and task in seen:
        source.omit(_OUTVOTED)
        return None
    seen.add(task)
    # A project may have several sets of labels, each under its own name.
    named = [key for key, value in record.items() if holds_regions(value)]
    regions = [region for key in named for region in record.pop(key)]
    kept = {key: value for key, value in record.items() if key not in _BOOKKEEPING}
    if kept.get("label") == "":  # a row without mentions
        del kept["label"]
    return kept | {"entities": regions} if regions else kept


def _task(document: Document) -> Record:
    data = {"text": document.text, DOCUMENT_ID: document.id} | columns_of(document, _OWN)
    results = [_result(number, e, document.text) for number, e in enumerate(document.entities)]
    prediction: Record = {"model_version": "nerloom", "result": results}
    # Sorted by this, the tasks that most need a look come first.
    if scores := [entity.score for entity in document.entities if entity.score is not None]:
        prediction["score"] = min(scores)
    return {"data": data | sections_cell(document), "predictions": [prediction]}


def _result(number: int, entity: Entity, text: str) -> Record:
    start, end = entity.start, entity.end
    value = {"start": start, "end": end, "text": text[start:end], "labels": [entity.label]}
    # The names are those of Label Studio's template for named entities.
    result = {"id": f"m{number}", "from_name": "label", "to_name": "text", "type": "labels"}
    return result | {"value": value} | ({} if entity.score is None else {"score": entity.score})
