"""What a GPU needs of the code, as far as a CPU can show it."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

import nerloom
from helpers import TINY_SPEC, found
from nerloom.model.network import Network
from nerloom.testing.corpus import tiny_corpus
from nerloom.training.learner import Learner

# Each needs a tensor's values on the host, to give a number or to size its result.
WAITING = {"_local_scalar_dense", "nonzero", "masked_select", "equal", "is_nonzero", "_unique2"}


def with_memory_for(sentences, monkeypatch):
    outputs, refused = Network.outputs, []

    def limited(self, batch):
        if len(batch.word_mask) > sentences:
            refused.append(batch)
            raise torch.OutOfMemoryError
        return outputs(self, batch)

    monkeypatch.setattr(Network, "outputs", limited)
    return refused


def test_tagging_goes_on_in_smaller_batches(model, monkeypatch):
    expected = found(*model.tag(tiny_corpus()))
    refused = with_memory_for(2, monkeypatch)
    assert found(*model.tag(tiny_corpus())) == expected and refused


def test_training_in_parts_gives_the_same_weights(tmp_path, monkeypatch):
    def weights(out):
        settings = {
            "train": tiny_corpus(),
            "overrides": {"encoder.dropout": 0, "decoder.dropout": 0},
        }
        model = nerloom.train(TINY_SPEC, out=tmp_path / out, device="cpu", **settings)
        return model._pipeline.network.state_dict()

    whole = weights("whole")
    refused = with_memory_for(3, monkeypatch)
    torch.testing.assert_close(weights("parts"), whole, atol=1e-3, rtol=0)
    assert refused


def test_a_sentence_that_never_fits_gets_a_message(tmp_path, monkeypatch):
    with_memory_for(0, monkeypatch)
    with pytest.raises(nerloom.NerloomError, match="ran out of memory"):
        nerloom.train(TINY_SPEC, train=tiny_corpus(), out=tmp_path)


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
