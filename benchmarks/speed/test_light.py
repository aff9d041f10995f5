"""The bundled models against spaCy's `ner`, from raw abstracts to entities."""

import pytest
import spacy
from thinc.api import use_ops

import nerloom
from nerloom.data.corpora import Corpus
from nerloom.model.folder import BUNDLED
from spacy_ner import fit

GROUP = "Raw abstracts: words a second"


def n_words(texts):
    return sum(len(text.split()) for text in texts)


@pytest.fixture
def rounds(abstracts):
    """One to warm up on, and five that count."""
    return [abstracts[n::6] for n in range(6)]


@pytest.fixture(scope="module")
def spacy_folder(tmp_path_factory):
    """Trained only briefly, since its speed hardly depends on its weights."""
    folder = tmp_path_factory.mktemp("spacy")
    with use_ops("numpy", use_blis=False):
        fit(Corpus.find("ncbi-disease"), folder, {"training.max_steps": 200})
    return folder / "model-last"


@pytest.mark.parametrize("batch_size", [8, 32, 128])
@pytest.mark.parametrize("library", ["BLIS", "NumPy"])
def test_spacy(race, library, batch_size, rounds, spacy_folder, device):
    """Which of the two multiplies matrices faster depends on the processor."""
    backend = use_ops("numpy", use_blis=library == "BLIS") if device == "cpu" else use_ops("cupy")
    with backend:
        nlp = spacy.load(spacy_folder)

        def work(texts):
            return [doc.ents for doc in nlp.pipe(texts, batch_size=batch_size)]

        name = f"peer: spaCy on {library if device == 'cpu' else 'CuPy'}, batches of {batch_size}"
        race(GROUP, name, work, rounds, n_words)


@pytest.mark.parametrize("name", sorted(path.name for path in BUNDLED.iterdir()))
def test_bundled(race, name, rounds, device):
    model = nerloom.load(name, device=device)
    title = f"`{name}`, with ids" if model.spec["linker"] else f"`{name}`"
    race(GROUP, title, model.tag, rounds, n_words)


def test_fp32(race, rounds, tmp_path):
    nerloom.export("biomedical", tmp_path / "export")
    model = nerloom.load(tmp_path / "export")
    race(GROUP, "`biomedical`, exported in fp32", model.tag, rounds, n_words)
