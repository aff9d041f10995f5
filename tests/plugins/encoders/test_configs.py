"""Configs and model families that need care: each trains, and no result depends on the batch."""

import json
import math
import shutil

import pytest
import torch
import transformers

import nerloom
from helpers import REGISTRY, build, inputs_of
from nerloom import Document, Entity
from nerloom.api import Sentence
from nerloom_encoders import TransformerOptions
from nerloom_encoders.transformer.portable import Windows

DOCUMENTS = [Document("1", "aspirin eased the gout", [Entity(0, 7, "X")]), Document("2", "gout")]


@pytest.mark.parametrize(
    "settings",
    [
        {"attn_implementation": "eager"},
        {"attn_implementation": "flash_attention_2"},
        {"_attn_implementation": "eager"},
        {"output_attentions": True},
        {"return_dict": False},
    ],
    ids=str,
)
def test_states_are_the_plain_models_whatever_the_config_and_the_padding(settings, bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / "bert")
    config = json.loads((bert / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | settings))
    options = {"model": str(folder)}
    fitted = Windows.fit(TransformerOptions(**options), [])
    encoder = build("encoder", "transformer", options, fitted=fitted).eval()

    encoded = transformers.AutoTokenizer.from_pretrained(bert)("gout", return_tensors="pt")
    expected = transformers.AutoModel.from_pretrained(bert)(**encoded).last_hidden_state[0, 1]
    padded = encoder(None, inputs_of(encoder, Sentence(["gout"]), Sentence(["the"] * 20)))
    torch.testing.assert_close(padded[0, 0], expected)


@pytest.mark.parametrize(
    ("family", "sizes"),
    [
        ("deberta", {"intermediate_size": 16, "relative_attention": True, "pos_att_type": "c2p"}),
        ("xlnet", {"d_inner": 16, "d_head": 8}),
    ],
)
@pytest.mark.parametrize("precision", ["fp32", "bf16"])
def test_a_family_trains_and_loads(family, sizes, precision, bert, tmp_path):
    folder = shutil.copytree(bert, tmp_path / family)
    common = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = transformers.AutoConfig.for_model(family, vocab_size=200, **common, **sizes)
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    spec = {"encoder": {"name": "transformer", "model": str(folder)}, "loggers": ["metrics"]}
    spec["training"] = {"epochs": 1, "precision": precision}
    model = nerloom.train(spec, train=DOCUMENTS, out=tmp_path / "m", registry=REGISTRY)
    assert math.isfinite(json.loads((tmp_path / "m/metrics.jsonl").read_text())["loss"])
    assert nerloom.load(tmp_path / "m").tag(DOCUMENTS) == model.tag(DOCUMENTS)
