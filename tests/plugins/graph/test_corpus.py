import pytest

import nerloom
from helpers import TINY_SPEC, named
from nerloom import NerloomError

TEXT = "The patients had gout."


@pytest.fixture
def train(file, tmp_path, monkeypatch):
    """Two corpora that differ only in whether `patients` is a mention."""
    monkeypatch.chdir(tmp_path)
    for name, tag in [("broad", "B-X"), ("narrow", "O")]:
        file(f"{name}/train.conll", f"The O\npatients {tag}\nhad O\ngout B-X\n. O\n\n" * 64)

    def train(**options):
        mixers = [{"name": "corpus", **options}, {"name": "bilstm", "hidden": 8}]
        overrides = {"mixers": mixers, "training.epochs": 8, "training.batch_size": 16}
        return nerloom.train(TINY_SPEC, ["broad", "narrow"], out="model", overrides=overrides)

    return train


@pytest.mark.slow
@pytest.mark.parametrize(
    ("answer_as", "expected"), [(None, ["patients", "gout"]), ("narrow", ["gout"])]
)
def test_a_model_answers_in_the_conventions_of_one_corpus(train, answer_as, expected):
    assert named(train(answer_as=answer_as).tag(TEXT)) == [(text, "X") for text in expected]


def test_a_corpus_that_is_not_trained_on_is_refused(train):
    with pytest.raises(NerloomError, match="Did you mean 'narrow'"):
        train(answer_as="narow")
