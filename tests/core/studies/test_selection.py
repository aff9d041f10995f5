"""Folds, shares of the training data, and other corpora to test on."""

import json

import pytest

import nerloom
from helpers import REGISTRY, ROOT, TINY_SPEC, read
from nerloom.documents.labels import keep_labels
from nerloom.studies.grid import read_grid
from nerloom.studies.runs import Planner

SAMPLE = ROOT / "core/nerloom/data/sample"
STUDY = {"base": TINY_SPEC, "set": {"training.epochs": 6}, "data": ["sample"], "seeds": [0]}


@pytest.fixture
def planned(file, tmp_path):
    def runs(**changes):
        grid = read_grid(file("study.yaml", json.dumps(STUDY | changes)), (), None, REGISTRY)
        planner = Planner(grid, tmp_path, None, nerloom.Reader())
        return [run for folds in planner.plan(grid.cells) for run in folds]

    return runs


@pytest.fixture
def compare(cli, file, tmp_path, in_process):
    def results(**changes):
        outcome = cli("compare", file("study.yaml", json.dumps(STUDY | changes)), "--out", "out")
        assert outcome.status == 0, outcome.err
        return json.loads((tmp_path / "out/results.json").read_text())

    return results


def texts(documents):
    return [document.text for document in documents]


def test_each_document_is_scored_once_by_a_model_that_never_saw_its_text(planned, tmp_path):
    documents = read(SAMPLE / "train.jsonl")
    nerloom.write(documents + documents[:10], tmp_path / "all.jsonl")
    runs = planned(data=["all.jsonl"], folds=4)
    folds = [texts(run.data.merged("test")) for run in runs]
    assert sorted(text for fold in folds for text in fold) == sorted(
        texts(documents + documents[:10])
    )
    assert max(map(len, folds)) - min(map(len, folds)) <= 2
    for run, fold in zip(runs, folds, strict=True):
        assert len(run.learned.train) + len(fold) == len(documents) + 10
        assert set(fold).isdisjoint(texts(run.learned.train))


def test_cells_that_differ_only_in_pooling_are_runs_of_their_own(planned):
    first, mean = planned(vary={"pooling": ["first", "mean"]})
    assert first.folder != mean.folder


def test_every_seed_has_the_same_folds(planned):
    first, _, again, _ = planned(folds=2, seeds=[0, 1])
    assert first.data == again.data and first.folder != again.folder


@pytest.mark.slow
def test_a_leaderboard_pools_the_folds_and_each_fold_is_a_run(compare):
    results = compare(folds=2, set={"training.epochs": 8, "training.batch_size": 16})
    runs, (board,) = results["runs"], results["boards"]
    assert [run["fold"] for run in runs] == [1, 2]
    assert board["documents"] == len(read(SAMPLE / "train.jsonl"))
    correct, predicted, gold = (
        sum(r[key] for r in runs) for key in ("correct", "predicted", "gold")
    )
    assert correct and board["cells"][0]["f1"] == pytest.approx(2 * correct / (predicted + gold))
    assert board["cells"][0]["seeds"] == 1


def test_a_larger_share_holds_the_smaller_and_the_whole_is_the_plain_run(planned):
    (plain,) = planned()
    small, half, whole, other_seed, *_ = planned(shares=[0.2, 0.5, 1], seeds=[0, 1])
    size = len(plain.learned.train)
    assert [len(run.learned.train) for run in (small, half)] == [round(size / 5), round(size / 2)]
    assert set(texts(small.learned.train)) < set(texts(half.learned.train))
    assert texts(small.learned.train) != texts(other_seed.learned.train)
    assert whole.folder == plain.folder != half.folder and small.cell.name == "share=20%"


@pytest.mark.slow
def test_a_corpus_to_test_on_is_scored_as_evaluate_would_and_never_learned(compare, tmp_path):
    diseases = [keep_labels(d, {"Disease"}) for d in read(SAMPLE / "test.jsonl")]
    for split in ("train", "test"):
        nerloom.write(diseases, tmp_path / f"other/{split}.jsonl")
    own, other = compare(test_on="other")["runs"]
    overrides = STUDY["set"]
    model = nerloom.train(TINY_SPEC, "sample", out=tmp_path / "model", overrides=overrides)
    assert own["f1"] == pytest.approx(model.evaluate("sample").f1)
    assert other["f1"] == pytest.approx(model.evaluate(tmp_path / "other").f1) != own["f1"]


def test_training_documents_in_a_corpus_to_test_on_are_counted(planned, tmp_path, caplog):
    nerloom.write(read(SAMPLE / "train.jsonl")[:3], tmp_path / "mine.jsonl")
    planned(test_on="mine.jsonl")
    assert "3 documents to score on are in sample too" in caplog.text


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"folds": 1}, "greater than or equal to 2"),
        ({"folds": 2, "split": "dev"}, "does not go with"),
        ({"folds": 9999}, "cannot fill"),
        ({"shares": [50]}, "less than or equal to 1"),
        ({"test_on": "ncbi-desease"}, "Did you mean 'ncbi-disease'"),
    ],
)
def test_a_faulty_selection_is_refused_before_any_run(planned, changes, message):
    with pytest.raises(nerloom.NerloomError, match=message):
        planned(**changes)
