"""Tiny random models, in the layouts that ModernBERT, DeBERTa-v3 and T5 are published in."""

import json
import pickle
import shutil

import huggingface_hub
import pytest
import sentencepiece
import torch
import transformers
from tokenizers import ByteLevelBPETokenizer, processors

import nerloom
from helpers import build, found, inputs_of
from nerloom import Document, NerloomError
from nerloom.api import Sentence
from nerloom.documents.sentence import sentence_of
from nerloom.testing.corpus import tiny_corpus
from nerloom_encoders import TransformerOptions
from nerloom_encoders.transformer.portable import Windows

CORPUS = tiny_corpus()
TEXT = "We saw no gout, in the (rats) at night."
LINES = [f" {document.text} {TEXT}" for document in CORPUS]
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "intermediate_size": 32,
}


def modernbert(folder):
    bpe = ByteLevelBPETokenizer()
    bpe.train_from_iterator(LINES, special_tokens=["[PAD]", "[CLS]", "[SEP]"], show_progress=False)
    frame = [("[CLS]", 1), ("[SEP]", 2)]
    bpe.post_processor = processors.TemplateProcessing("[CLS] $A [SEP]", special_tokens=frame)
    bpe.save(str(folder / "tokenizer.json"))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "pad_token": "[PAD]"}
    (folder / "tokenizer_config.json").write_text(json.dumps(settings))
    ids = {f"{name}_token_id": 0 for name in ("pad", "bos", "eos", "cls", "sep")}
    config = transformers.ModernBertConfig(
        vocab_size=bpe.get_vocab_size(), local_attention=8, **ids, **SIZES
    )
    return transformers.ModernBertForMaskedLM(config)


def sentence_pieces(path, **specials):
    with path.open("wb") as file:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(LINES),
            model_writer=file,
            vocab_size=80,
            hard_vocab_limit=False,
            minloglevel=2,
            **specials,
        )


def deberta(folder):
    names = {"pad": "[PAD]", "bos": "[CLS]", "eos": "[SEP]", "unk": "[UNK]"}
    specials = {f"{name}_id": number for number, name in enumerate(names)}
    sentence_pieces(folder / "spm.model", **specials, **{f"{n}_piece": p for n, p in names.items()})
    (folder / "tokenizer_config.json").write_text('{"do_lower_case": false, "vocab_type": "spm"}')
    config = transformers.DebertaV2Config(
        vocab_size=90,
        relative_attention=True,
        position_buckets=8,
        position_biased_input=False,
        pos_att_type="p2c|c2p",
        norm_rel_ebd="layer_norm",
        share_att_key=True,
        **SIZES,
    )
    return transformers.DebertaV2Model(config)


def t5(folder):
    sentence_pieces(folder / "spiece.model", pad_id=0, eos_id=1, unk_id=2, bos_id=-1)
    config = transformers.T5Config(
        vocab_size=200, d_model=32, d_kv=8, d_ff=32, num_layers=2, num_heads=2
    )
    return transformers.T5ForConditionalGeneration(config)


@pytest.fixture(scope="module", params=[modernbert, deberta, t5])
def family(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param.__name__)
    torch.manual_seed(0)
    request.param(folder).save_pretrained(folder)
    return folder


def encoder_of(model, **options):
    options["model"] = str(model)
    fitted = Windows.fit(TransformerOptions(**options), [])
    return build("encoder", "transformer", options, fitted=fitted).eval()


def library_states(folder, text):
    ids = transformers.AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt").input_ids
    network = transformers.AutoModel.from_pretrained(folder)
    if network.config.is_encoder_decoder:
        return network.encoder(input_ids=ids).last_hidden_state[0, :-1]
    return network(input_ids=ids).last_hidden_state[0, 1:-1]


@pytest.mark.parametrize(
    ("spacing", "read"), [("text", TEXT), ("words", "We saw no gout , in the ( rats ) at night .")]
)
def test_states_are_the_librarys_own_for_the_text_so_spaced(spacing, read, family):
    encoder = encoder_of(family, spacing=spacing)
    words = build("segmenter", "rules").segment(TEXT)
    sentence = sentence_of(Document("", TEXT, words=words), 0)
    expected = library_states(family, f" {read}")
    states = encoder(None, inputs_of(encoder, sentence, Sentence(["gout"] * 40)))
    torch.testing.assert_close(states[0, : len(expected)], expected)
    assert len(encoder.prepare(sentence)["word_ids"]) == len(expected)


@pytest.mark.slow
def test_it_learns_pickles_and_exports(family, tmp_path):
    source = shutil.copytree(family, tmp_path / "source")
    training = {
        "epochs": 1,
        "batch_size": 12,
        "learning_rate": 0.01,
        "pretrained_learning_rate": 0.01,
    }
    spec = {
        "encoder": {"name": "transformer", "model": str(source), "spacing": "text"},
        "pooling": "mean",  # most words begin with the same piece
        "loggers": [],
        "training": training | {"adversarial": 0.01, "layer_decay": 0.9},
    }
    model = nerloom.train(spec, train=CORPUS * 30, out=tmp_path / "m")
    shutil.rmtree(source)
    assert model.evaluate(CORPUS).f1 > 0.8
    texts = [TEXT, "gout [SEP] </s>", "heparin eased gout , " * 20]
    assert pickle.loads(pickle.dumps(model)).tag(texts) == model.tag(texts)
    assert nerloom.export(tmp_path / "m", tmp_path / "e", check=CORPUS).score_gap < 1e-4
    assert found(*nerloom.load(tmp_path / "e").tag(texts)) == found(*model.tag(texts))


def test_its_layers_are_the_embeddings_and_each_block(family):
    encoder = encoder_of(family)
    embeddings, _, _ = encoder.pretrained_layers()
    assert any(weight is encoder.embedder().weight for weight in embeddings)


@pytest.mark.parametrize("lora", [None, 2])
def test_checkpointing_keeps_less_for_the_same_gradients(lora, family):
    def step(checkpointing):
        torch.manual_seed(0)
        encoder, kept = encoder_of(family, lora=lora, gradient_checkpointing=checkpointing), []
        inputs = inputs_of(encoder, Sentence(TEXT.split()))
        with torch.autograd.graph.saved_tensors_hooks(lambda t: kept.append(t) or t, lambda t: t):
            states = encoder.train()(None, inputs)
        states[..., 0].sum().backward()
        return len(kept), [w.grad for w in encoder.parameters() if w.requires_grad]

    (plain, expected), (fewer, gradients) = step(False), step(True)
    assert fewer < plain / 2
    torch.testing.assert_close(gradients, expected)


def test_a_revision_picks_that_commits_files(bert, tmp_path, monkeypatch):
    """The Hub's cache has two commits, of which only the older is a model."""
    home = tmp_path / "models--someone--model"
    shutil.copytree(bert, home / "snapshots" / ("a" * 40))
    (home / "refs").mkdir()
    (home / "refs/v1").write_text("a" * 40)
    (home / "refs/main").write_text("b" * 40)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)

    assert encoder_of("someone/model", revision="v1").width == 32
    with pytest.raises(NerloomError, match="cannot be loaded"):
        encoder_of("someone/model")
