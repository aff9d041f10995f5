"""Whole pages, from templates that escape everything they are given."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, Any

from nerloom.documents import markup, metadata
from nerloom.documents.document import Document

if TYPE_CHECKING:
    import jinja2

    from nerloom.scoring.scores import Evaluation


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def documents_page(documents: Iterable[Document]) -> Iterator[str]:
    """A self-contained page of the documents, in pieces that are made as the documents come."""
    return _environment().get_template("documents.html").generate(documents=documents)


def errors_page(evaluation: "Evaluation", system: str, data: str) -> str:
    from nerloom.scoring.mistakes import KINDS, mistakes, wrong_ids

    gold, predicted, scores = evaluation
    cases = list(mistakes(gold, predicted, strict=scores.protocol["matching"] == "strict"))
    cases += wrong_ids(gold, predicted) if scores.concepts else ()
    return render("errors.html", system=system, data=data, scores=scores, cases=cases, kinds=KINDS)


@cache
def _environment() -> "jinja2.Environment":
    import jinja2  # which only a page needs, and takes a while

    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("nerloom.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        extensions=["jinja2.ext.do"],
    )
    environment.globals.update(markup=markup, metadata=metadata)
    return environment
