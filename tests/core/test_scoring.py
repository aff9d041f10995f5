import json
import random

import pytest
from seqeval.metrics import classification_report
from seqeval.scheme import IOB2, IOBES

import nerloom
from helpers import REGISTRY
from nerloom import Document, Entity, NerloomError, Reader


def conll(rows):
    return "\n".join("".join(f"w{i}\t{tag}\n" for i, tag in enumerate(row)) for row in rows)


@pytest.mark.parametrize("strict", [False, True])
@pytest.mark.parametrize(("prefixes", "scheme"), [("BI", IOB2), ("BIES", IOBES)])
@pytest.mark.parametrize("seed", range(5))
def test_scores_agree_with_seqeval_on_random_tags(file, seed, prefixes, scheme, strict):
    chance = random.Random(seed)
    tags = ["O", "O", *(f"{prefix}-{label}" for prefix in prefixes for label in ("X", "Y"))]
    gold = [chance.choices(tags, k=chance.randint(1, 9)) for _ in range(100)]
    predicted = [
        [tag if chance.random() < 0.8 else chance.choice(tags) for tag in row] for row in gold
    ]
    files = file("gold.conll", conll(gold)), file("predicted.conll", conll(predicted))
    scores = nerloom.score(*files, strict=strict, reader=Reader(registry=REGISTRY))

    mode = {"mode": "strict", "scheme": scheme} if strict else {}
    report = classification_report(gold, predicted, output_dict=True, **mode)
    for name, ours in {"micro avg": scores, **scores.labels}.items():
        theirs = [report[name][key] for key in ("precision", "recall", "f1-score", "support")]
        assert [ours.precision, ours.recall, ours.f1, ours.gold] == pytest.approx(theirs)


@pytest.mark.parametrize(
    ("flags", "f1", "rule"), [([], 1, "conlleval"), (["--strict"], 0, "strict")]
)
def test_a_leading_inside_tag_counts_unless_strict(cli, file, flags, f1, rule):
    gold = file("gold.conll", conll([["O", "B-X", "I-X"]]))
    predicted = file("predicted.conll", conll([["O", "I-X", "I-X"]]))
    scores = json.loads(cli("score", gold, predicted, "--json", *flags).out)
    assert (scores["f1"], scores["protocol"]["matching"]) == (f1, rule)
    assert f"{rule} counting" in cli("score", gold, predicted, *flags).out


def test_labels_with_hyphens_stay_apart(file):
    scores = nerloom.score(file("a.conll", "w\tB-gene-family"), file("b.conll", "w\tB-drug-family"))
    assert (scores.f1, list(scores.labels)) == (0, ["drug-family", "gene-family"])


def test_predictions_may_be_split_and_spaced_unlike_the_gold(file):
    gold = [Document("1", "IL-2 rose. Gout fell.", [Entity(0, 4, "X"), Entity(11, 15, "X")])]
    tagged = "IL\tB-X\n-\tI-X\n2\tI-X\nrose\tO\n.\tO\n\nGout\tO\nfell\tB-X\n.\tO\n"
    scores = nerloom.score(gold, file("a.conll", tagged))
    assert (scores.correct, scores.predicted, scores.gold) == (1, 2, 2)


def test_predictions_for_another_text_are_refused():
    with pytest.raises(NerloomError, match="for another text"):
        nerloom.score([Document("1", "Gout fell")], [Document("1", "Gout rose")])


def test_the_data_hash_follows_text_and_mentions_and_not_ids():
    def digest(*document):
        return nerloom.score([Document(*document)], [Document(*document)]).protocol["data_sha256"]

    first = digest("1", "ab", [Entity(0, 1, "X")])
    assert first == digest("2", "ab", [Entity(0, 1, "X")]) != digest("1", "ab", [Entity(0, 2, "X")])
