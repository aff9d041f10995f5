"""`biomedical` against spaCy's `ner`, from raw abstracts to entities."""

import pytest
import spacy

import nerloom
from nerloom.data.corpora import Corpus
from spacy_ner import fit

GROUP = "Raw abstracts to entities, small models: words a second"


def n_words(texts):
    return sum(len(text.split()) for text in texts)


@pytest.fixture
def rounds(abstracts):
    return [abstracts[n::4] for n in range(4)]


@pytest.fixture(scope="module")
def spacy_folder(tmp_path_factory):
    """Trained only briefly, since its speed does not depend on its weights."""
    folder = tmp_path_factory.mktemp("spacy")
    fit(Corpus.find("ncbi-disease"), folder, {"training.max_steps": 200})
    return folder / "model-last"


@pytest.mark.parametrize("batch_size", [8, 32, 128])
def test_spacy(race, batch_size, rounds, spacy_folder, device):
    if device == "cuda":
        spacy.require_gpu()
    nlp = spacy.load(spacy_folder)

    def work(texts):
        return [doc.ents for doc in nlp.pipe(texts, batch_size=batch_size)]

    race(GROUP, f"peer: spaCy, batches of {batch_size}", work, rounds, n_words)


def test_biomedical(race, rounds, device):
    race(GROUP, "biomedical", nerloom.load("biomedical", device=device).tag, rounds, n_words)


@pytest.mark.parametrize("int8", [False, True])
def test_exported(race, int8, rounds, tmp_path):
    nerloom.export("biomedical", tmp_path / "export", int8=int8)
    model = nerloom.load(tmp_path / "export")
    race(GROUP, "biomedical, exported" + ", int8" * int8, model.tag, rounds, n_words)
