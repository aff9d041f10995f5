"""HTML with inline styles, which works alike in a page and in a notebook."""

from collections.abc import Sequence
from html import escape

from nerloom.display.runs import Run, hue, runs
from nerloom.documents.document import Document

# Notebooks would otherwise set the text between two dollar signs as mathematics.
_NO_MATH = 'class="tex2jax_ignore mathjax_ignore"'
_TEXT = "white-space:pre-wrap;overflow-wrap:anywhere;line-height:1.9"
_LABEL = "font-size:.68em;font-weight:600;margin:0 .1em 0 .4em;user-select:none"


def highlight(document: Document) -> str:
    """The document's text as an HTML element, escaped, with its entities marked."""
    return f'<div {_NO_MATH} dir="auto" style="{_TEXT}">{"".join(map(_run, runs(document)))}</div>'


def table(rows: Sequence[Sequence[str]], caption: str) -> str:
    lines = (
        "".join(f"<{cell}>{escape(value)}</{cell}>" for value in row)
        for index, row in enumerate(rows)
        for cell in ["td" if index else "th"]
    )
    body = "".join(f"<tr>{line}</tr>" for line in lines)
    return f"<table {_NO_MATH}>{body}</table><p {_NO_MATH}><small>{escape(caption)}</small></p>"


def _run(run: Run) -> str:
    if not run.inside:
        return escape(run.text)
    # The innermost mention fills the run, and each one around it draws a line below.
    *outer, inner = (hue(entity.label) for entity in run.inside)
    lines = ",".join(
        f"0 {2 * depth}px 0 hsl({degrees} 60% 50%)" for depth, degrees in enumerate(outer[::-1], 1)
    )
    style = (
        f"background:hsl({inner} 85% 86%);color:#111;padding:.12em 0;box-shadow:{lines or 'none'}"
    )
    title = ", ".join(
        e.label if e.score is None else f"{e.label} {e.score:.2f}" for e in run.inside
    )
    labels = "".join(f'<bdi style="{_LABEL}">{escape(e.label)}</bdi>' for e in run.ending)
    return f'<mark style="{style}" title="{escape(title)}">{escape(run.text)}{labels}</mark>'
