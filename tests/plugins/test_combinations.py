"""A covering set: every two of encoder, mixer and decoder meet in some training."""

import shutil
from itertools import combinations, product

import pytest

import nerloom
from helpers import REGISTRY, found
from nerloom.testing.corpus import tiny_corpus

GAT = {"name": "gat", "layers": 1, "heads": 2, "units": 16, "residual": True}
ATTENTION = {"name": "attention", "feed_forward": 32}
BILSTM = {"name": "bilstm", "hidden": 16}
BIGRU = {"name": "bigru", "hidden": 16}
PARALLEL = {"name": "parallel", "branches": [[BILSTM], [BIGRU]]}
MIXERS = {
    "syntax": [{"name": "syntax-features"}, GAT, ATTENTION],
    "others": [{"name": "terms"}, {"name": "corpus"}, PARALLEL, {"name": "dense"}],
    "none": [],
}
ENCODERS = ["bigru", "lexical", "stack", "transformer"]
DECODERS = ["crf", "discontinuous", "pytorch-crf", "softmax", "span"]
# A Latin square. Half of the cells have no mixer, since those train quickest.
TURNS = ["syntax", "none", "others", "none"]
GRID = [
    (encoder, TURNS[(e + d) % len(TURNS)], decoder)
    for e, encoder in enumerate(ENCODERS)
    for d, decoder in enumerate(DECODERS)
]
# A transformer can collapse at the rate that the other layers need to learn in so few steps.
TRAINING = {"epochs": 1, "batch_size": 12, "learning_rate": 0.02, "pretrained_learning_rate": 0.005}
DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)]


def learns_and_survives_a_move(encoder, parser, mixers, decoder, device, bert, folder):
    source = shutil.copytree(bert, folder / "pretrained")
    options = {
        "bigru": {"embedding": 32, "hidden": 16},
        "lexical": {"embedding": 16, "filters": 16, "vectors": str(source), "vector_width": 8},
        "transformer": {"model": str(source)},
    }
    options["stack"] = {"encoders": [{"name": name, **own} for name, own in options.items()]}
    spec = {
        "encoder": {"name": encoder, **options[encoder]},
        "parser": parser,
        "mixers": mixers,
        "pooling": "mean" if encoder == "stack" else "first",
        "decoder": decoder,
        "loggers": [],
        "training": TRAINING,
    }
    corpus, settings = tiny_corpus(), {"device": device, "registry": REGISTRY}
    repeats = 60 if mixers else 40
    model = nerloom.train(spec, train=corpus * repeats, out=folder / "model", **settings)

    batched = model.tag(corpus)
    assert nerloom.score(corpus, batched).f1 >= 0.9
    assert [found(model.tag(document)) for document in corpus] == list(map(found, batched))

    shutil.rmtree(source)
    loaded = nerloom.load(shutil.move(folder / "model", folder / "moved"), **settings)
    assert loaded.tag(corpus) == batched


def test_the_grid_has_every_built_in():
    def names(kind):
        return [e.component.name for e in REGISTRY.entries(kind) if e.distribution == "nerloom"]

    assert (names("encoder"), names("decoder")) == (ENCODERS, DECODERS)
    assert names("mixer") == sorted(
        m["name"] for row in [*MIXERS.values(), *PARALLEL["branches"]] for m in row
    )
    for pair in combinations(range(3), 2):
        axes = [(ENCODERS, MIXERS, DECODERS)[axis] for axis in pair]
        assert {tuple(cell[axis] for axis in pair) for cell in GRID} == set(product(*axes))
    assert names("parser") == ["biomedical", "conllu", "spacy", "stanza"]


@pytest.mark.slow
@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize(("encoder", "mixers", "decoder"), GRID)
def test_every_combination(encoder, mixers, decoder, device, bert, treebank, tmp_path):
    parser = {"name": "conllu", "files": str(treebank)}
    learns_and_survives_a_move(encoder, parser, MIXERS[mixers], decoder, device, bert, tmp_path)


def test_a_graph_over_stanzas_parse(bert, stanza_options, tmp_path):
    parser = {"name": "stanza", **stanza_options}
    learns_and_survives_a_move("lexical", parser, MIXERS["syntax"], "span", "cpu", bert, tmp_path)


@pytest.mark.slow
def test_a_graph_over_spacys_parse(bert, spacy_model, tmp_path):
    parser, mixers = {"name": "spacy", "model": spacy_model}, MIXERS["syntax"]
    learns_and_survives_a_move("transformer", parser, mixers, "softmax", "cpu", bert, tmp_path)
