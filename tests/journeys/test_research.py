"""Every option for research in one spec, from training to an export and a look inside."""

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoModel, AutoTokenizer

import nerloom
from helpers import REGISTRY, found
from nerloom.testing.corpus import tiny_corpus
from nerloom.training.loop import Loop

pytestmark = pytest.mark.slow
WORDS = ["aspirin", "eased", "gout", "."]


@pytest.fixture(scope="module")
def spec(bert, parser_folder):
    gat = {"name": "gat", "relations": True, "units": 4}
    attention = {"name": "attention", "feed_forward": 16}
    return {
        "encoder": {"name": "transformer", "model": str(bert), "layers": "mix"},
        "parser": {"name": "biomedical", "model": str(parser_folder)},
        "mixers": [
            {"name": "bigru", "hidden": 16},
            {"name": "parallel", "branches": [[attention], [gat]]},
        ],
        "decoder": "crf",
        "heads": [{"name": "dependencies", "weight": 0.3, "arc_width": 8, "relation_width": 4}],
        "qualifiers": ["context"],
        "loggers": [],
        "training": {"epochs": 3, "batch_size": 16, "learning_rate": 0.02}
        | {"callbacks": [], "optimizer": "adamw"},
    }


def train(spec, out, **settings):
    data = tiny_corpus() * 10
    return nerloom.train(spec, train=data, out=out, device="cpu", registry=REGISTRY, **settings)


@pytest.fixture(scope="module")
def trained(spec, made_once):
    return made_once("research", lambda out: train(spec, out))


def test_it_learns_and_exports(trained, tmp_path):
    nerloom.export(trained, tmp_path / "export", check=tiny_corpus(), registry=REGISTRY)
    original, exported = (
        nerloom.load(p).tag(tiny_corpus()) for p in (trained, tmp_path / "export")
    )
    assert found(*exported) == found(*original)
    assert nerloom.score(tiny_corpus(), exported).f1 > 0.7


def test_an_interrupted_run_resumes_to_the_same_weights(spec, trained, tmp_path, monkeypatch):
    def checkpoint(loop, save=Loop.checkpoint):
        save(loop)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Loop, "checkpoint", checkpoint)
        train(spec, tmp_path / "model")
    train(spec, tmp_path / "model", resume=True)
    weights = [load_file(path / "weights.safetensors") for path in (trained, tmp_path / "model")]
    torch.testing.assert_close(*weights, rtol=0, atol=0)


def test_internals_are_given_by_slot_and_by_word(trained):
    (inside,) = nerloom.internals(trained, " ".join(WORDS))
    attention, gat = "mixers.1.branches.0.0", "mixers.1.branches.1.0"
    widths = {"encoder": 32, "mixers.0": 32, "mixers.1": 48, attention: 32, gat: 16}
    assert inside.words == WORDS
    assert {slot: s.shape for slot, s in inside.states.items()} == {
        k: (4, w) for k, w in widths.items()
    }
    assert list(inside.attention) == ["encoder", attention, gat]
    for slot in (attention, gat):
        np.testing.assert_allclose(inside.attention[slot].sum(-1), 1, rtol=1e-5)
    # The tree is a chain of three words, with the full stop under the first.
    is_joined = [[1, 1, 0, 1], [1, 1, 1, 0], [0, 1, 1, 0], [1, 0, 0, 1]]
    assert (inside.attention[gat][0, 0] > 0).tolist() == is_joined


def test_a_transformers_internals_are_the_librarys_own(trained, bert):
    model = nerloom.load(trained, device="cpu")
    encoder, reference = (
        model.network.encoder,
        AutoModel.from_pretrained(bert, attn_implementation="eager"),
    )
    reference.load_state_dict(encoder.network.state_dict(), strict=False)
    pieces = AutoTokenizer.from_pretrained(bert)(
        WORDS, is_split_into_words=True, return_tensors="pt"
    )
    with torch.no_grad():
        output = reference(**pieces, output_attentions=True, output_hidden_states=True)
        layers = torch.nn.functional.layer_norm(torch.cat(output.hidden_states), [32])
        mixed = encoder.mix.scale * torch.einsum("l,lpd->pd", encoder.mix.logits.softmax(0), layers)
    of = [[p for p, word in enumerate(pieces.word_ids()) if word == n] for n in range(4)]
    weights = output.attentions[0][0, 1]
    expected = [[weights[i][:, j].sum(1).mean() for j in of] for i in of]
    (inside,) = nerloom.internals(model, " ".join(WORDS))
    assert len(of[1]) > 1 and encoder.mix.logits.any()
    np.testing.assert_allclose(inside.attention["encoder"][0, 1], expected, atol=1e-5)
    np.testing.assert_allclose(inside.states["encoder"], mixed[[p[0] for p in of]], atol=1e-4)


def test_a_bundled_models_internals_are_reached_by_its_name():
    assert nerloom.internals("biomedical", "Gout hurts.")[0].states["encoder"].shape[0] == 3
    with pytest.raises(nerloom.NerloomError, match="the bundled model's name"):
        nerloom.internals(nerloom.load("biomedical"), "Gout hurts.")
