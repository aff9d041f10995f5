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


def spacy_tagger(folder, library, batch_size):
    def backend():
        if library == "CuPy":
            return use_ops("cupy")
        return use_ops("numpy", use_blis=library == "BLIS")

    with backend():
        nlp = spacy.load(folder)

    def tag(texts):
        with backend():
            return [doc.ents for doc in nlp.pipe(texts, batch_size=batch_size)]

    return tag


def test_bundled(in_turns, rounds, spacy_folder, device, tmp_path):
    """Which library multiplies spaCy's matrices faster depends on the processor."""
    works = {}
    for library in ["BLIS", "NumPy"] if device == "cpu" else ["CuPy"]:
        for batch_size in (16, 64):
            name = f"peer: spaCy on {library}, batches of {batch_size}"
            works[name] = spacy_tagger(spacy_folder, library, batch_size)
    for name in sorted(path.name for path in BUNDLED.iterdir()):
        model = nerloom.load(name, device=device)
        works[f"`{name}`, with ids" if model.spec["linker"] else f"`{name}`"] = model.tag
    nerloom.export("biomedical", tmp_path / "export")
    works["`biomedical`, exported in fp32"] = nerloom.load(tmp_path / "export").tag
    in_turns(GROUP, works, rounds, n_words)
