"""Whole pages, from templates that escape everything they are given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jinja2

from nerloom.documents.document import Document, highlight
from nerloom.documents.entity import Entity
from nerloom.documents.markup import concepts_text
from nerloom.scoring.mistakes import KINDS, WRONG_ID, Mistake, mistakes, wrong_ids
from nerloom.scoring.scores import Evaluation

CONTEXT = 70
MOST_FREQUENT = 10


def render(template: str, **values: Any) -> str:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nerloom.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template(template).render(**values, excerpt=_excerpt)


def errors_page(evaluation: Evaluation) -> str:
    strict = evaluation.scores.protocol["matching"] == "strict"
    found = list(mistakes(evaluation.gold, evaluation.predicted, strict))
    kinds = {kind: [mistake for mistake in found if mistake.kind == kind] for kind in KINDS}
    tables = [evaluation.scores.table(), *evaluation.scores.detail_tables()]
    if evaluation.scores.concepts:
        kinds[WRONG_ID] = list(wrong_ids(evaluation.gold, evaluation.predicted))
    frequent = {
        kind: Counter(map(_in_words, some)).most_common(MOST_FREQUENT)
        for kind, some in kinds.items()
    }
    return render(
        "errors.html", scores=evaluation.scores, tables=tables, kinds=kinds, frequent=frequent
    )


def _in_words(mistake: Mistake) -> tuple[str, str]:
    def described(entity: Entity) -> str:
        if mistake.kind != WRONG_ID:
            return f"{entity.text} ({entity.label})"
        return f"{entity.text} ({concepts_text(entity) or 'no id'})"

    return ", ".join(map(described, mistake.gold)), ", ".join(map(described, mistake.found))


def _excerpt(document: Document, involved: Sequence[Entity], shown: Sequence[Entity]) -> str:
    """Some mentions in the text around all those involved, as HTML."""
    text = document.text
    low = max(min(entity.start for entity in involved) - CONTEXT, 0)
    high = max(entity.end for entity in involved) + CONTEXT
    before, after = "…" if low else "", "…" if high < len(text) else ""
    by = len(before) - low
    moved = [
        replace(e, start=e.start + by, end=e.end + by, fragments=fragments)
        for e in shown
        for fragments in [tuple((start + by, end + by) for start, end in e.fragments)]
    ]
    line = text[low:high].translate({ord("\r"): " ", ord("\n"): " "})
    return highlight(Document("", before + line + after, moved))
