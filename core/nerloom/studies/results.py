"""The contents of `results.json`: cells, comparisons, effects and baselines."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

import numpy as np

from nerloom.scoring.concepts import MEASURES
from nerloom.studies.leaderboards import COSTS, Leaderboard, Leaderboards, System
from nerloom.studies.measures import names_in
from nerloom.studies.runs import FORMAT_VERSION
from nerloom.studies.statistics import Estimate, Sampled, estimate, resample
from nerloom.studies.tables import OUTDATED, Json

MAIN_SCORES = ("precision", "recall", "f1")
SCORES = (*MAIN_SCORES, "recall_seen", "recall_unseen", "token_accuracy")


def results(boards: Leaderboards) -> Json:
    scored = boards.scored
    families = sum(len(board.systems) > 1 for board in scored)
    summaries, comparisons = [], []
    for number, board in enumerate(scored):
        systems = board.ranked()
        sampled = resample([np.stack(list(map(board.gold.counts, s.outputs))) for s in systems])
        for (i, a), (j, b) in combinations(enumerate(systems), 2):
            gap = estimate({i: 1, j: -1}, sampled, among=len(systems), families=families)
            where = {"board": number, "corpus": board.corpus}
            comparisons.append(where | _judged(gap, a.name, b.name, [a, b]))
        summaries.append(
            {
                "corpus": board.corpus,
                "protocol": board.protocol,
                "slice": boards.limit,
                "documents": len(board.gold.documents),
                "cells": [_cell(s, estimate({i: 1}, sampled)) for i, s in enumerate(systems)],
                "effects": list(_effects(board, systems, sampled, families)),
                "floors": _baselines(board),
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
        "searches": boards.searches,
        "runs": boards.records,
        "left_out": boards.left_out,
        "specs": boards.specs,
    }


def _cell(system: System, f1: Estimate) -> Json:
    cell: Json = {"name": system.name, "levels": system.levels, "seeds": len(system.scores)}
    cell |= _averaged(system.scores, SCORES) | _averaged(system.runs, COSTS, spread=False)
    by_label = [scores["labels"] for scores in system.scores]
    nothing = dict.fromkeys(MAIN_SCORES, 0)  # for a label that only another seed has predicted
    cell["labels"] = {
        label: _averaged([seed.get(label, nothing) for seed in by_label], MAIN_SCORES)
        for label in sorted(set().union(*by_label))
    }
    curves = [record.get("dev_f1", []) for record in system.runs]
    cell["dev_f1"] = [float(np.mean(epoch)) for epoch in zip(*curves, strict=False)]
    if linked := [record["concepts"] for record in system.runs if record.get("concepts")]:
        cell["concepts"] = {
            label: _averaged([ids[label] for ids in linked if label in ids], MEASURES, spread=False)
            for label in sorted(set().union(*linked))
        }
    return cell | {"outdated": system.outdated, "interval": [max(f1.low, 0), min(f1.high, 1)]}


def _averaged(records: Sequence[Json], keys: Iterable[str], *, spread: bool = True) -> Json:
    """Each key's mean over the records that have it, and its standard deviation."""
    found: Json = {}
    for key in keys:
        values = [record[key] for record in records if record.get(key) is not None]
        found[key] = float(np.mean(values)) if values else None
        if spread:
            found[f"{key}_sd"] = float(np.std(values, ddof=1)) if len(values) > 1 else None
    return found


def _effects(
    board: Leaderboard, systems: Sequence[System], sampled: list[Sampled], families: int
) -> Iterator[Json]:
    """Each choice against the first on its axis, over the pairs of cells that differ only there."""
    places = {frozenset(s.levels.items()): index for index, s in enumerate(systems) if s.levels}
    axes: dict[str, dict[str, None]] = {}
    for system in board.systems.values():
        for axis, label in (system.levels or {}).items():
            axes.setdefault(axis, {})[label] = None
    contrasts = [(axis, first, label) for axis, (first, *rest) in axes.items() for label in rest]
    for axis, first, label in contrasts:
        weights: dict[int, float] = {}
        for place, index in places.items():
            twin = places.get(place - {(axis, label)} | {(axis, first)})
            if (axis, label) in place and twin is not None:
                weights |= {index: 1.0, twin: -1.0}
        if pairs := len(weights) // 2:
            weights = {index: sign / pairs for index, sign in weights.items()}
            gap = estimate(weights, sampled, families=families * len(contrasts))
            involved = [systems[index] for index in weights]
            yield {"axis": axis, "pairs": pairs} | _judged(gap, label, first, involved)


def _judged(gap: Estimate, a: str, b: str, involved: Sequence[System]) -> Json:
    points = f"{abs(100 * gap.value):.1f} points"
    better, worse = (a, b) if gap.value > 0 else (b, a)
    one_seed = any(len(system.scores) == 1 for system in involved)
    if not gap.significant:
        verdict = f"The {points} between “{a}” and “{b}” may be only noise."
    elif one_seed:
        verdict = f"“{better}” scored {points} above “{worse}”."
    else:
        verdict = f"“{better}” is better than “{worse}” by {points}."
    if one_seed:
        verdict += " With one seed, the noise between trainings is not counted."
    if any(system.outdated for system in involved):
        verdict += f" This rests on outdated runs ({OUTDATED})."
    return {
        "a": a,
        "b": b,
        "difference": gap.value,
        "interval": [max(gap.low, -1), min(gap.high, 1)],
        "significant": gap.significant,
        "one_seed": one_seed,
        "verdict": verdict,
    }


def _baselines(board: Leaderboard) -> Json:
    gold, folds = board.gold, board.folds
    outputs = [fold.gold.by_dictionary(fold.training) for fold in folds]
    return {
        "dictionary": board.measure(outputs, [names_in(fold.training) for fold in folds]),
        "all_o_token_accuracy": gold.token_accuracy([set() for _ in gold.documents]),
    }
