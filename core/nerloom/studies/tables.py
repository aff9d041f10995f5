"""The tables of a report as rows of text, for every format to share."""

from collections.abc import Iterable, Iterator
from typing import Any

from nerloom.documents.terminal import visible
from nerloom.scoring.concepts import concept_table

Json = dict[str, Any]
Rows = list[list[str]]
Section = tuple[str, str, Rows]
"""A heading, a note and a table."""

OUTDATED = "‡"
SCORES, EFFECTS, COSTS = "Leaderboard", "The effect of each choice", "Costs"
BY_LABEL = "F1 for each label, as mean ± standard deviation over seeds."
# The pairs of more systems than this are shown as a matrix.
MOST_LISTED = 4


class Best(str):
    """A cell that is printed in bold."""

    bold = True


def marked(cell: Json) -> str:
    """A system's name, with a mark if any of its runs is outdated."""
    return cell["name"] + (f" {OUTDATED}" if cell.get("outdated") else "")


def is_sure(difference: Json) -> bool:
    """Whether it is significant with the noise between trainings counted."""
    return difference["significant"] and not difference["one_seed"]


def pairs_of(results: Json, number: int) -> list[Json]:
    """The comparisons on one leaderboard, those of its best system first."""
    return [pair for pair in results["comparisons"] if pair["board"] == number]


def with_baselines(board: Json) -> list[Json]:
    baselines = board["floors"]
    all_o = {"f1": 0, "token_accuracy": baselines["all_o_token_accuracy"]}
    return [
        *board["cells"],
        {"name": "baseline: training dictionary", **baselines["dictionary"]},
        {"name": "baseline: every word O", **all_o},
    ]


def sections(results: Json, number: int) -> Iterator[Section]:
    """One leaderboard's tables that have any rows, each after its heading and a note."""
    board, pairs = results["boards"][number], pairs_of(results, number)
    of_best = pairs[: len(board["cells"]) - 1]
    hardware = ", ".join(sorted({run["hardware"] for run in results["runs"] if "hardware" in run}))
    corrected = "The intervals of all the pairs in this study hold together at 95%."
    others = ("Every other pair", corrected, differences(pairs[len(of_best) :]))
    if len(board["cells"]) > MOST_LISTED:
        note = "The row's F1 less the column's, with * where several seeds show more than noise. "
        others = ("Every pair", note + corrected, matrix(board, pairs))
    candidates = [
        (
            SCORES,
            f"Means ± the standard deviation over seeds, on {board['documents']:,} documents. "
            "A mention is seen if its text is a mention in the training data.",
            scores(board),
        ),
        ("Scores by label", BY_LABEL, by_label(board)),
        ("Concept ids", "Accuracy is on the gold mentions; F1 is end to end.", concepts(board)),
        ("Published", "Other protocols, so not ranked with the above.", published(board)),
        ("The best against the rest", corrected, differences(of_best)),
        others,
        (
            EFFECTS,
            "The mean difference between cells that differ only in that choice. "
            "The intervals of all the effects hold together at 95%.",
            differences(board["effects"]),
        ),
        (COSTS, f"On {hardware}. Tagging includes any parsing.", costs(board)),
    ]
    return (section for section in candidates if len(section[2]) > 1)


def title(board: Json) -> str:
    protocol = board["protocol"]
    dev = "trained on train and dev" if protocol["trained_on_dev"] else "not trained on dev"
    sliced = f", a trial run on {board['slice']} documents" if board["slice"] else ""
    folds = f" in {protocol['folds']} folds" if "folds" in protocol else ""
    return f"{board['corpus']}, {protocol['split']} split{folds}, {dev}{sliced}"


def scores(board: Json) -> Rows:
    heading = ["system", "F1", "95% interval", "precision", "recall"]
    return [[*heading, "recall, seen", "recall, unseen", "token accuracy", "seeds"]] + [
        [
            marked(cell),
            with_spread(cell, "f1"),
            _interval(cell["interval"], "") if "interval" in cell else "",
            *(with_spread(cell, key) for key in ("precision", "recall")),
            *(_percent(cell.get(key)) for key in ("recall_seen", "recall_unseen")),
            _percent(cell["token_accuracy"], 2),
            str(cell.get("seeds", "")),
        ]
        for cell in with_baselines(board)
    ]


def by_label(board: Json) -> Rows:
    """Only the heading if there is one label, whose scores are the leaderboard's."""
    cells = with_baselines(board)[:-1]
    labels = sorted({label for cell in cells for label in cell["labels"]})
    return [["system", *labels]] + [
        [marked(cell), *(with_spread(cell["labels"].get(label, {}), "f1") for label in labels)]
        for cell in cells
        if len(labels) > 1
    ]


def concepts(board: Json) -> Rows:
    return concept_table(
        {
            f"{cell['name']}: {label}": ids
            for cell in board["cells"]
            for label, ids in cell.get("concepts", {}).items()
        }
    )


def costs(board: Json) -> Rows:
    units = {"parameters": 1, "training_seconds": 1, "words_per_second": 1, "peak_memory": 2**20}
    return [["system", "parameters", "training, s", "words a second", "peak memory, MiB"]] + [
        [cell["name"], *(f"{cell[k] / unit:,.0f}" if cell[k] else "" for k, unit in units.items())]
        for cell in board["cells"]
        if cell["parameters"]
    ]


def differences(rows: Iterable[Json]) -> Rows:
    return [["verdict", "difference", "interval"]] + [
        [
            (f"{row['axis']}: " if "axis" in row else "") + row["verdict"],
            f"{100 * row['difference']:+.1f}",
            _interval(row["interval"], "+"),
        ]
        for row in rows
    ]


def matrix(board: Json, pairs: Iterable[Json]) -> Rows:
    """Each system against each that ranks below it."""
    names = [cell["name"] for cell in board["cells"]]
    gaps = {}
    for pair in pairs:
        mark = "*" if is_sure(pair) else ""
        gaps[pair["a"], pair["b"]] = f"{100 * pair['difference']:+.1f}{mark}"
    heading = ["system", *(str(rank) for rank in range(2, len(names) + 1))]
    return [heading] + [
        [f"{rank}. {marked(cell)}", *(gaps.get((cell["name"], other), "") for other in names[1:])]
        for rank, cell in enumerate(board["cells"], 1)
    ]


def published(board: Json) -> Rows:
    rows = [[f"{r['name']} ({r['protocol']})", f"{r['score']:.2f}"] for r in board["published"]]
    return [["system and protocol", "published"], *rows]


def _percent(share: float | None, digits: int = 1) -> str:
    return "" if share is None else f"{100 * share:.{digits}f}"


def with_spread(cell: Json, key: str) -> str:
    spread = cell.get(f"{key}_sd")
    return _percent(cell.get(key)) + ("" if spread is None else f" ± {_percent(spread)}")


def _interval(edges: list[float], sign: str) -> str:
    return " to ".join(f"{100 * edge:{sign}.1f}" for edge in edges)


def one_line(text: str) -> str:
    """A user's name for something, fit for a cell."""
    return " ".join(visible(text).split())
