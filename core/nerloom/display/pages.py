"""Whole pages, from templates that escape everything they are given."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import jinja2

from nerloom.documents.document import Document, highlight
from nerloom.documents.entity import Entity
from nerloom.scoring.mistakes import KINDS, mistakes
from nerloom.scoring.scores import Trial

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


def errors_page(trial: Trial) -> str:
    strict = trial.scores.protocol["matching"] == "strict"
    found = list(mistakes(trial.gold, trial.predicted, strict))
    kinds = {kind: [mistake for mistake in found if mistake.kind == kind] for kind in KINDS}
    frequent = {
        kind: Counter((_names(m.gold), _names(m.found)) for m in some).most_common(MOST_FREQUENT)
        for kind, some in kinds.items()
    }
    return render("errors.html", scores=trial.scores, kinds=kinds, frequent=frequent)


def _names(entities: Sequence[Entity]) -> str:
    return ", ".join(f"{entity.text} ({entity.label})" for entity in entities)


def _excerpt(document: Document, involved: Sequence[Entity], shown: Sequence[Entity]) -> str:
    """Some mentions in the text around all those involved, as HTML."""
    text = document.text
    low = max(min(entity.start for entity in involved) - CONTEXT, 0)
    high = max(entity.end for entity in involved) + CONTEXT
    before, after = "…" * (low > 0), "…" * (high < len(text))
    by = len(before) - low
    moved = [
        replace(e, start=e.start + by, end=e.end + by, fragments=fragments)
        for e in shown
        for fragments in [tuple((start + by, end + by) for start, end in e.fragments)]
    ]
    line = text[low:high].translate({ord("\r"): " ", ord("\n"): " "})
    return highlight(Document("", before + line + after, moved))
