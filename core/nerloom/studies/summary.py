"""The table that papers print: systems by corpora."""

from collections import Counter

from nerloom.studies.tables import Json, Rows, Section, with_spread

BELOW_BEST = "†"


class Best(str):
    """A cell that is printed in bold."""


def summary(results: Json) -> Section:
    """F1 on every board, with the published figures last."""
    boards = results["boards"]
    columns = [_column(results, number) for number in range(len(boards))]
    seeds: dict[str, set[int]] = {}
    for cell in (cell for board in boards for cell in board["cells"]):
        seeds.setdefault(cell["name"], set()).add(cell["seeds"])
    # The study's own order, since each board ranks differently.
    order = [name for specs in results["specs"].values() for name in specs]
    names = [name for name in dict.fromkeys([*order, *sorted(seeds)]) if name in seeds]
    rows = [["system", *_headings(boards), "seeds"]]
    for name in names:
        counts = " or ".join(map(str, sorted(seeds[name])))
        rows.append([name, *(column.get(name, "") for column in columns), counts])
    return "Summary", _note(results), rows + _published(boards)


def _column(results: Json, number: int) -> dict[str, str]:
    cells = results["boards"][number]["cells"]
    beaten = {
        pair["b"]
        for pair in results["comparisons"]
        if pair["board"] == number and pair["a"] == cells[0]["name"] and pair["significant"]
    }
    column = {}
    for cell in cells:
        shown = with_spread(cell, "f1") + (BELOW_BEST if cell["name"] in beaten else "")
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
    parts = [
        f"Exact-match F1 {data}, as mean ± standard deviation over seeds.",
        f"The best is in bold, and {BELOW_BEST} marks a score that is significantly below it.",
    ]
    if any(protocol["trained_on_dev"] for protocol in protocols):
        parts.append("+dev: trained on train and dev.")
    if any(board["published"] for board in results["boards"]):
        parts.append("Published figures have other protocols, and are not ranked.")
    if results["slice"]:
        parts.append(f"A trial on {results['slice']} documents of each split.")
    return " ".join(parts)
