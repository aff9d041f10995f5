"""The tables that open a report: systems by corpora, and the best trials of each search."""

from collections import Counter

from nerloom.studies import tables
from nerloom.studies.study import label_of
from nerloom.studies.tables import OUTDATED, Best, Json, Rows, Section, is_sure, marked

BELOW_BEST = "†"
TRIALS_SHOWN = 5


def summary(results: Json) -> Section:
    """F1 on every leaderboard, with the published figures last."""
    boards = results["boards"]
    columns = [_column(results, number) for number in range(len(boards))]
    cells = [cell for board in boards for cell in board["cells"]]
    # The study's own order, since each leaderboard ranks differently.
    order = [name for specs in results["specs"].values() for name in specs]
    rows = [["system", *_headings(boards), "seeds"]]
    for name in dict.fromkeys([*order, *sorted(cell["name"] for cell in cells)]):
        if own := [cell for cell in cells if cell["name"] == name]:
            seeds = " or ".join(map(str, sorted({cell["seeds"] for cell in own})))
            rows.append([max(map(marked, own)), *(c.get(name, "") for c in columns), seeds])
    return "Summary", _note(results), rows + _published(boards)


def best_trials(results: Json) -> Section:
    paths = list(results["searches"][0]["space"])
    rows = [["system", "trial", "dev F1", *paths]]
    for search in results["searches"]:
        for rank, trial in enumerate(search["ranking"][:TRIALS_SHOWN]):
            row = ["{spec} on {data}".format_map(search), f"{trial['trial']} of {search['trials']}"]
            row += [f"{100 * trial['f1']:.1f}", *(label_of(trial["settings"][p]) for p in paths)]
            rows.append(row if rank else list(map(Best, row)))
    note = "The best trials on the dev split, with one seed each. The settings in bold were chosen."
    return "Search", note, rows


def _column(results: Json, number: int) -> dict[str, str]:
    cells = results["boards"][number]["cells"]
    of_best = tables.pairs_of(results, number)[: len(cells) - 1]
    beaten = {pair["b"] for pair in of_best if is_sure(pair)}
    column = {}
    for cell in cells:
        shown = tables.with_spread(cell, "f1") + (BELOW_BEST if cell["name"] in beaten else "")
        column[cell["name"]] = Best(shown) if cell["f1"] == cells[0]["f1"] else shown
    return column


def _headings(boards: list[Json]) -> list[str]:
    """A corpus has several columns where its protocols differ."""
    headings = [
        f"{board['corpus']} (+dev)" if board["protocol"]["trained_on_dev"] else board["corpus"]
        for board in boards
    ]
    uses = Counter(headings)
    return [
        f"{heading}: {', '.join(board['protocol']['labels'])}" if uses[heading] > 1 else heading
        for heading, board in zip(headings, boards, strict=True)
    ]


def _published(boards: list[Json]) -> Rows:
    figures: dict[str, dict[int, str]] = {}
    for number, board in enumerate(boards):
        for row in board["published"]:
            name = f"{row['name']} (published: {row['protocol']})"
            figures.setdefault(name, {})[number] = f"{row['score']:.1f}"
    columns = range(len(boards))
    return [[name, *(row.get(n, "") for n in columns), ""] for name, row in figures.items()]


def _note(results: Json) -> str:
    protocols = [board["protocol"] for board in results["boards"]]
    first = protocols[0]
    data = f"over {first['folds']} folds" if "folds" in first else f"on the {first['split']} split"
    pairs, outdated = results["comparisons"], any(run.get("outdated") for run in results["runs"])
    parts = {
        f"Exact-match F1 {data}, as mean ± standard deviation over seeds.": True,
        "The best is in bold.": pairs,
        f"{BELOW_BEST} marks a score that is significantly below it.": any(map(is_sure, pairs)),
        "With one seed, a difference cannot be tested.": any(p["one_seed"] for p in pairs),
        f"{OUTDATED}: trained by nerloom 0.1, with too little dropout.": outdated,
        "+dev: trained on train and dev.": any(p["trained_on_dev"] for p in protocols),
        "Published figures have other protocols, so no rank.": _published(results["boards"]),
        f"A trial run on {results['slice']} documents of each split.": results["slice"],
    }
    return " ".join(part for part, applies in parts.items() if applies)
