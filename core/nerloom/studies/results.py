"""From boards to the contents of `results.json`: cells, comparisons, effects and floors."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from nerloom.scoring.concepts import MEASURES
from nerloom.studies.boards import COSTS, Board, Boards, System
from nerloom.studies.measures import names_in
from nerloom.studies.runs import FORMAT_VERSION
from nerloom.studies.statistics import Estimate, Sampled, estimate, resample
from nerloom.studies.tables import Json

SCORES = ("precision", "recall", "f1", "recall_seen", "recall_unseen", "token_accuracy")


def results(boards: Boards) -> Json:
    families = sum(len(board.systems) > 1 for board in boards.scored)
    summaries, comparisons = [], []
    for number, board in enumerate(boards.scored):
        systems = board.ranked()
        sampled = resample([np.stack(list(map(board.gold.counts, s.outputs))) for s in systems])
        where = {"board": number, "corpus": board.corpus}
        comparisons += [where | c for c in _comparisons(systems, sampled, families)]
        summaries.append(
            {
                "corpus": board.corpus,
                "protocol": board.protocol,
                "slice": boards.limit,
                "documents": len(board.gold.documents),
                "cells": [_cell(s, estimate({i: 1}, sampled)) for i, s in enumerate(systems)],
                "effects": list(_effects(board, systems, sampled, families)),
                "floors": _floors(board),
                "published": [
                    {"name": row.name, "score": row.scores[board.corpus], "protocol": row.protocol}
                    for row in boards.grid.study.published
                    if board.corpus in row.scores
                ],
            }
        )
    return {
        "format_version": FORMAT_VERSION,
        "study": boards.grid.path.stem,
        "slice": boards.limit,
        "boards": summaries,
        "comparisons": comparisons,
        "runs": boards.records,
        "left_out": boards.left_out,
        "specs": boards.specs,
    }


def _cell(system: System, f1: Estimate) -> Json:
    cell: Json = {"name": system.name, "levels": system.levels, "seeds": len(system.scores)}
    for key in (*SCORES, *COSTS):
        records = system.scores if key in SCORES else system.runs
        values = [record[key] for record in records if record.get(key) is not None]
        cell[key] = float(np.mean(values)) if values else None
        if key in SCORES:
            cell[f"{key}_sd"] = float(np.std(values, ddof=1)) if len(values) > 1 else None
    curves = [record.get("dev_f1", []) for record in system.runs]
    cell["dev_f1"] = [float(np.mean(epoch)) for epoch in zip(*curves, strict=False)]
    if linked := [record["concepts"] for record in system.runs if record.get("concepts")]:
        cell["concepts"] = {
            label: {
                measure: float(np.mean([ids[label][measure] for ids in linked if label in ids]))
                for measure in MEASURES
            }
            for label in sorted(set().union(*linked))
        }
    return cell | {"interval": [max(f1.low, 0), min(f1.high, 1)]}


def _comparisons(
    systems: Sequence[System], sampled: list[Sampled], families: int
) -> Iterator[Json]:
    for i, j in combinations(range(len(systems)), 2):
        gap = estimate({i: 1, j: -1}, sampled, among=len(systems), families=families)
        a, b = systems[i], systems[j]
        yield {"a": a.name, "b": b.name, **_judged(gap, a.name, b.name, [a, b])}


def _effects(
    board: Board, systems: Sequence[System], sampled: list[Sampled], families: int
) -> Iterator[Json]:
    """Each choice against the first on its axis, over the pairs of cells that differ only there."""
    places = {_place(s.levels): index for index, s in enumerate(systems) if s.levels}
    axes: dict[str, dict[str, None]] = {}
    for system in board.systems.values():
        for axis, label in (system.levels or {}).items():
            axes.setdefault(axis, {})[label] = None
    contrasts = [(axis, first, label) for axis, (first, *rest) in axes.items() for label in rest]
    for axis, first, label in contrasts:
        pairs = [
            (index, places[twin])
            for place, index in places.items()
            if (axis, label) in place and (twin := _place(dict(place) | {axis: first})) in places
        ]
        if pairs:
            weights = {
                i: sign / len(pairs)
                for pair in pairs
                for i, sign in zip(pair, (1, -1), strict=True)
            }
            gap = estimate(weights, sampled, families=families * len(contrasts))
            judged = _judged(gap, label, first, [systems[index] for index in weights])
            yield {"axis": axis, "a": label, "b": first, "pairs": len(pairs), **judged}


def _place(levels: Mapping[str, str]) -> frozenset[tuple[str, str]]:
    return frozenset(levels.items())


def _judged(gap: Estimate, a: str, b: str, involved: Sequence[System]) -> Json:
    points = f"{abs(100 * gap.value):.1f} points"
    if gap.significant:
        better, worse = (a, b) if gap.value > 0 else (b, a)
        verdict = f"“{better}” is better than “{worse}” by {points}."
    else:
        verdict = f"The {points} between “{a}” and “{b}” may be only noise."
    if any(len(system.scores) == 1 for system in involved):
        verdict += " With one seed, the noise between trainings is not counted."
    return {
        "difference": gap.value,
        "interval": [gap.low, gap.high],
        "significant": gap.significant,
        "verdict": verdict,
    }


def _floors(board: Board) -> Json:
    gold, folds = board.gold, board.folds
    outputs = [fold.gold.by_dictionary(fold.training) for fold in folds]
    return {
        "dictionary": board.measure(outputs, [names_in(fold.training) for fold in folds]),
        "all_o_token_accuracy": gold.token_accuracy([set() for _ in gold.documents]),
    }
