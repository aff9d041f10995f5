"""What a mention stands for."""

from collections.abc import Sequence
from typing import Any, NamedTuple


class Concept(NamedTuple):
    """An entry of a terminology."""

    id: str
    """With its namespace if it has one, as in `MESH:D003920`."""
    name: str | None = None
    """The preferred name."""
    score: float | None = None
    """The probability that this is the right concept."""
    match: str | None = None
    """Why it was chosen: `name`, `synonym`, `abbreviation`, `learned`, `near` or `broader`."""
    taxon: str | None = None
    """A gene's organism, as in `NCBITaxon:10090`."""
    ortholog: str | None = None
    """The id of a gene's human ortholog."""

    def __repr__(self) -> str:
        shown = (f"{key}={value!r}" for key, value in self._asdict().items() if value is not None)
        return f"Concept({', '.join(shown)})"

    @staticmethod
    def columns(concepts: Sequence["Concept"]) -> dict[str, Any]:
        """A mention's concepts as flat values: `concept`, `concept_name` and so on.

        Several concepts share each value: the lowest score, and texts with `|` between them.
        """
        if not concepts:
            return {}
        if len(concepts) == 1:
            return {key: v for key, v in zip(_COLUMNS, concepts[0], strict=True) if v is not None}
        columns: dict[str, Any] = {}
        for key, values in zip(_COLUMNS, zip(*concepts, strict=True), strict=True):
            if not (given := [value for value in values if value is not None]):
                continue
            if key == "concept":
                columns[key] = (";" if "|" in "".join(given) else "|").join(given)
            elif key == "concept_score":
                columns[key] = min(given)
            else:
                columns[key] = "|".join((value or "").replace("|", "/") for value in values)
        return columns


_COLUMNS = ("concept", *(f"concept_{field}" for field in Concept._fields[1:]))
