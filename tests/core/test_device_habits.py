"""What a GPU needs of the code, as far as a CPU can show it."""

from datetime import timedelta
from unittest.mock import Mock, patch

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import nerloom
from helpers import REGISTRY, TINY_SPEC, build, found
from nerloom.api import Sentence
from nerloom.backends.torch import recurrent
from nerloom.backends.torch.network import Network
from nerloom.model.builder import Builder
from nerloom.specs.spec import load_spec
from nerloom.specs.training import TrainingOptions
from nerloom.testing.corpus import tiny_corpus
from nerloom.training.learner import Learner, start_accelerator

# Each needs a tensor's values on the host, to give a number or to size its result.
WAITING = {"_local_scalar_dense", "nonzero", "masked_select", "equal", "is_nonzero", "_unique2"}


ON_MPS = RuntimeError("MPS backend out of memory (MPS allocated: 8.00 GB)")


def with_memory_for(sentences, monkeypatch, error=ON_MPS):
    states, refused = Network.states, []

    def limited(self, batch):
        if len(batch.word_mask) > sentences:
            refused.append(batch)
            raise error
        return states(self, batch)

    monkeypatch.setattr(Network, "states", limited)
    return refused


@pytest.mark.parametrize("error", [torch.OutOfMemoryError(), ON_MPS])
def test_tagging_goes_on_in_smaller_batches(error, model, monkeypatch):
    expected = found(*model.tag(tiny_corpus()))
    refused = with_memory_for(2, monkeypatch, error)
    assert found(*model.tag(tiny_corpus())) == expected and refused


def test_training_in_parts_gives_the_same_weights(tmp_path, monkeypatch):
    def weights(out):
        settings = {
            "train": tiny_corpus(),
            "overrides": {"encoder.dropout": 0, "decoder.dropout": 0},
        }
        model = nerloom.train(TINY_SPEC, out=tmp_path / out, device="cpu", **settings)
        return model.network.state_dict()

    whole = weights("whole")
    refused = with_memory_for(3, monkeypatch)
    torch.testing.assert_close(weights("parts"), whole, atol=1e-3, rtol=0)
    assert refused


def test_a_sentence_that_never_fits_gets_a_message(tmp_path, monkeypatch):
    with_memory_for(0, monkeypatch)
    with pytest.raises(nerloom.NerloomError, match="ran out of memory"):
        nerloom.train(TINY_SPEC, train=tiny_corpus(), out=tmp_path)


def test_another_error_is_not_taken_for_a_lack_of_memory(tmp_path, monkeypatch):
    with_memory_for(3, monkeypatch, RuntimeError("shapes differ"))
    with pytest.raises(RuntimeError, match="shapes differ"):
        nerloom.train(TINY_SPEC, train=tiny_corpus(), out=tmp_path)


@pytest.mark.parametrize(("owner", "name"), [(torch.optim.AdamW, "_init_group"), (Network, "to")])
def test_a_model_too_large_for_any_batch_gets_a_message(owner, name, tmp_path, monkeypatch):
    monkeypatch.setattr(owner, name, Mock(side_effect=torch.OutOfMemoryError))
    with pytest.raises(nerloom.NerloomError, match="memory for the weights"):
        nerloom.train(TINY_SPEC, train=tiny_corpus(), out=tmp_path)


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=pytest.mark.gpu)])
def test_recurrent_layers_stay_in_fp32_under_bf16(device, monkeypatch):
    """The CPU's autocast stands in for CUDA's."""
    monkeypatch.setattr(recurrent, "CUDNN", device)
    spec = load_spec(TINY_SPEC | {"mixers": ["attention", "bilstm"]}, REGISTRY)
    sentence = Sentence(["no", "gout"])
    network = Network.of(spec, Builder(["X"]), [sentence]).eval().to(device)
    batch = network.collate([network.prepare(sentence)])
    with torch.autocast(device, torch.bfloat16):
        by_gru, attended, by_lstm = network.states(batch)
        halved = network.mixers[1](attended.bfloat16(), batch.piece_mask, {})
    assert torch.equal(by_gru, next(network.states(batch)))
    assert torch.equal(by_lstm, network.mixers[1](attended, batch.piece_mask, {}))
    assert halved.dtype == torch.float32


def test_processes_may_wait_for_hours_of_parsing():
    handler = start_accelerator("cpu", TrainingOptions()).init_handler
    assert handler.to_kwargs() == {"timeout": timedelta(days=1)}


@pytest.mark.parametrize(("device", "cards"), [("cpu", set()), ("cuda", {0}), ("cuda:1", {1})])
def test_spacy_is_offered_the_card_of_its_own_process(device, cards, monkeypatch):
    from thinc.api import Ops, get_current_ops, set_current_ops

    offered, before = [], get_current_ops()
    pipeline = Mock(pipe_names=["parser"], meta={"lang": "en", "name": "x", "version": "1"})
    pipeline.get_pipe_meta().assigns = ["token.dep"]
    pipeline.pipe.return_value = []

    def prefer_gpu(card):
        offered.append(card)
        set_current_ops(Ops())

    monkeypatch.setattr("nerloom_parsers.spacy.prefer_gpu", prefer_gpu)
    monkeypatch.setattr("nerloom_parsers.spacy.load_pipeline", lambda model: pipeline)
    build("parser", "spacy", device=device).parse([])
    assert set(offered) == cards and get_current_ops() is before


def test_a_parser_is_told_the_device_in_training_and_on_loading(stanza_options, tmp_path):
    import stanza

    spec = TINY_SPEC | {"parser": {"name": "stanza", **stanza_options}}
    with patch.object(stanza, "Pipeline", wraps=stanza.Pipeline) as built:
        nerloom.train(spec, train=tiny_corpus(), out=tmp_path, device="cpu")
        nerloom.load(tmp_path, device="cpu")
    assert [call.kwargs["device"] for call in built.call_args_list] == ["cpu", "cpu"]


@pytest.mark.slow
@pytest.mark.parametrize("decoder", ["softmax", "crf", "discontinuous"])
@pytest.mark.parametrize("encoder", ["transformer", "lexical"])
@pytest.mark.parametrize("reach", [0, 1])
def test_a_step_reads_no_value_back(reach, encoder, decoder, bert, treebank, tmp_path, monkeypatch):
    step, operations = Learner.step, set()

    class Recording(TorchDispatchMode):
        def __torch_dispatch__(self, operation, types, arguments=(), settings=None):
            operations.add(operation.overloadpacket.__name__)
            return operation(*arguments, **(settings or {}))

    def recorded(*arguments):
        with Recording():
            return step(*arguments)

    monkeypatch.setattr(Learner, "step", recorded)
    spec = {
        "encoder": {"name": encoder} | ({"model": str(bert)} if encoder == "transformer" else {}),
        "parser": {"name": "conllu", "files": str(treebank)},
        "mixers": ["syntax-features", {"name": "gat", "layers": 1}, "attention", "bilstm"],
        "pooling": "mean" if reach else "first",
        "decoder": decoder,
        "training": {"epochs": 1, "adversarial": reach, "average": 0.9},
    }
    nerloom.train(spec, train=tiny_corpus(), out=tmp_path, device="cpu")
    assert "_fused_adamw_" in operations and not operations & WAITING
