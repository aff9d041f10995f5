"""What a report says in words: the verdicts first, then the caveats, and last the method."""

from collections import defaultdict

from nerloom.scoring.scores import NOTHING_LEARNED
from nerloom.studies.tables import OUTDATED, Json, marked, pairs_of, title


def verdicts(results: Json) -> list[str]:
    """For each leaderboard, its best system against the next, and against the baseline."""
    lines = []
    for number, board in enumerate(results["boards"]):
        best, baseline = board["cells"][0], board["floors"]["dictionary"]["f1"]
        verdict = "".join(f"{pair['verdict']} " for pair in pairs_of(results, number)[:1])
        lines.append(
            f"{title(board)}: {verdict}“{marked(best)}” has an F1 of {100 * best['f1']:.1f}, and "
            f"looking up the training mentions has {100 * baseline:.1f}."
        )
    return lines or ["No run has a result."]


def caveats(results: Json) -> list[str]:
    """What a reader must know before any table."""
    failed = [run for run in results["runs"] if run["f1"] is None]
    sliced = f"A trial run on {results['slice']} documents of each split: its scores prove nothing."
    return [
        *([sliced] if results["slice"] else []),
        *dict.fromkeys(map("Failed: {spec} on {data}, seed {seed}: {error}".format_map, failed)),
        *doubts(results),
        *map("Left out: {spec} on {data}: {reason}".format_map, results["left_out"]),
    ]


def doubts(results: Json) -> list[str]:
    """The scores that say little about their systems."""
    scores, outdated, lines = defaultdict(list), set(), []
    for run in (run for run in results["runs"] if run["f1"] is not None and "trial" not in run):
        elsewhere = "" if run["corpus"] == run["data"] else ", scored on {corpus}"
        scores[f"{{spec}} on {{data}}{elsewhere}".format_map(run)].append(run["f1"])
        outdated |= {f"runs/{run['key']}"} if run.get("outdated") else set()
    for name, each in scores.items():
        if not any(each):
            lines.append(f"F1 is 0 for {name}, so its rank says nothing. {NOTHING_LEARNED}")
        elif zeros := each.count(0):
            lines.append(f"{name}: {zeros} of {len(each)} runs scored 0, which lowers its F1.")
    if outdated:
        lines.append(
            f"{OUTDATED} marks a system with runs from nerloom 0.1, which trained a transformer "
            "without dropout in the first epoch, or throughout with no dev split. They do not "
            f"compare with newer runs. To train them again, delete {', '.join(sorted(outdated))}."
        )
    return lines


def method(results: Json) -> list[str]:
    used: dict[str, set[str]] = defaultdict(set)
    for run in results["runs"]:
        for name, version in run.get("versions", {}).items():
            used[name].add(version)
    listed = ", ".join(f"{name} {' and '.join(sorted(used[name]))}" for name in used)
    return [
        "Scores are exact-match entity scores, in points. Intervals take in both the seeds and "
        "the scored documents. Systems are ranked together only if their protocol is the same.",
        *([f"Trained with {listed}."] if used else []),
    ]
