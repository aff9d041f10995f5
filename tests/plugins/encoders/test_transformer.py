import json

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer
from transformers import (
    AutoTokenizer,
    BertModel,
    RobertaConfig,
    RobertaModel,
    RobertaTokenizer,
)

import nerloom
from helpers import REGISTRY, build, found, inputs_of
from nerloom import Document, Entity, NerloomError
from nerloom.api import Sentence, join_words
from nerloom_encoders import TransformerOptions
from nerloom_encoders.transformer.network import Transformer


def encoder_of(folder, **options):
    options["model"] = str(folder)
    fitted = Transformer.fit(TransformerOptions(**options), [])
    return build("encoder", "transformer", options, fitted=fitted).eval()


def pieces(encoder, words):
    (window,) = encoder.prepare(Sentence(words))["windows"]
    return list(map(encoder.splitter.tokenizer.id_to_token, window[1:-1]))


def states(encoder, words):
    features = encoder.prepare(Sentence(words))
    mask = torch.ones(1, len(features["word_ids"]), dtype=torch.bool)
    return encoder(mask, inputs_of(encoder, Sentence(words)))[0]


@pytest.fixture
def like_biobert(bert, tmp_path):
    """Only vocab.txt, pytorch_model.bin, and a config without `model_type`."""
    folder = tmp_path / "biobert"
    folder.mkdir()
    vocabulary = AutoTokenizer.from_pretrained(bert).get_vocab()
    (folder / "vocab.txt").write_text("\n".join(sorted(vocabulary, key=vocabulary.get)) + "\n")
    torch.save(BertModel.from_pretrained(bert).state_dict(), folder / "pytorch_model.bin")
    config = json.loads((bert / "config.json").read_text())
    del config["model_type"], config["architectures"]
    (folder / "config.json").write_text(json.dumps(config))
    return folder


@pytest.fixture(scope="module")
def roberta(tmp_path_factory):
    folder, trainer = tmp_path_factory.mktemp("roberta"), ByteLevelBPETokenizer()
    specials = ["<s>", "<pad>", "</s>", "<unk>", "<mask>"]
    trainer.train_from_iterator(
        [" Stop warfarin , then rest . warfarin,"] * 3, special_tokens=specials
    )
    trainer.save_model(str(folder))
    RobertaTokenizer.from_pretrained(folder).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}
    config = RobertaConfig(vocab_size=trainer.get_vocab_size(), max_position_embeddings=22, **sizes)
    RobertaModel(config).save_pretrained(folder)
    return folder


@pytest.fixture(scope="module")
def tagger(bert, tmp_path_factory):
    """Knows three names at any place in a window."""
    documents = []
    for name in ("aspirin", "breast cancer", "famotidine"):
        for before in range(29):
            text = "the " * before + name + " the" * (28 - before)
            documents.append(Document("", text, [Entity(4 * before, 4 * before + len(name), "X")]))
    spec = {"encoder": {"name": "transformer", "model": str(bert)}, "loggers": []}
    overrides = {"training": {"epochs": 2, "learning_rate": 0.01, "pretrained_learning_rate": 0.01}}
    out = tmp_path_factory.mktemp("tagger")
    return nerloom.train(spec, train=documents * 10, out=out, overrides=overrides, device="cpu")


def test_a_folder_like_bioberts_keeps_case_and_weights(like_biobert, bert, tmp_path):
    encoder = encoder_of(like_biobert)
    assert pieces(encoder, ["Aspirin", "aspirin"]) == ["Aspirin", "aspirin"]
    assert torch.equal(states(encoder, ["Aspirin"]), states(encoder_of(bert), ["Aspirin"]))

    encoder.save(tmp_path)
    fitted = Transformer.fit(encoder.options, [])
    reloaded = build("encoder", "transformer", folder=tmp_path, fitted=fitted)
    assert pieces(reloaded, ["Aspirin"]) == ["Aspirin"]


def test_states_are_the_networks_own_without_special_tokens(bert):
    encoded = AutoTokenizer.from_pretrained(bert)("heparin the gout", return_tensors="pt")
    expected = BertModel.from_pretrained(bert)(**encoded).last_hidden_state[0, 1:-1]
    torch.testing.assert_close(states(encoder_of(bert), ["heparin", "the", "gout"]), expected)


def test_a_long_text_is_not_truncated(tagger):
    assert found(tagger.tag("the " * 700 + "aspirin")) == [(2800, 2807, "X")]


def test_a_mention_is_whole_and_once_at_every_window_edge(tagger):
    places = [*range(100), *range(380, 387), *range(444, 451), *range(508, 515)]
    texts = [
        "the " * n + "breast cancer" + " the" * ((100 if n < 100 else 600) - n) for n in places
    ]
    assert list(map(found, tagger.tag(texts))) == [[(4 * n, 4 * n + 13, "X")] for n in places]


def test_a_word_with_no_pieces_shifts_no_label(bert, tagger):
    words = ["Take", "\u200b", "\ufe0f", "heparin"]
    assert sorted(set(encoder_of(bert).prepare(Sentence(words))["word_ids"])) == [0, 1, 2, 3]
    text, sentences = join_words([["the", "\u200b", "\ufe0f", "aspirin", "the"]])
    assert (8, 15, "X") in found(tagger.tag(Document("", text, words=sentences)))


def test_a_word_of_several_pieces_is_one_entity(bert, tagger):
    assert pieces(encoder_of(bert), ["famotidine"]) == ["famo", "##tidine"]
    assert found(tagger.tag("famotidine")) == [(0, 10, "X")]


def test_special_tokens_in_a_text_are_plain_text(bert):
    assert pieces(encoder_of(bert), ["[SEP]"]) == ["[", "S", "##E", "##P", "]"]


def test_roberta_gets_the_same_pieces_from_text_as_from_words(roberta):
    text, encoder = "Stop warfarin, then rest.", encoder_of(roberta)
    (sentence,) = build("segmenter", "rules").segment(text)
    expected = ["ĠStop", "Ġwarfarin", "Ġ,", "Ġthen", "Ġrest", "Ġ."]
    assert pieces(encoder, [text[start:end] for start, end in sentence]) == expected
    assert pieces(encoder, ["Stop", "warfarin", ",", "then", "rest", "."]) == expected


def test_robertas_windows_leave_room_for_its_position_offset(roberta):
    encoder = encoder_of(roberta)
    assert encoder.prepare(Sentence(["rest"] * 50))["windows"].shape[1] == 20
    assert len(states(encoder, ["rest"] * 50)) == 50


def test_a_frozen_encoder_has_no_gradients_and_no_dropout(bert):
    encoder = encoder_of(bert, frozen=True).train()
    assert not any(weight.requires_grad for weight in encoder.parameters())
    assert torch.equal(states(encoder, ["gout"]), states(encoder, ["gout"]))


def test_an_fp16_checkpoint_gives_a_finite_loss_on_500_words(bert, tmp_path):
    BertModel.from_pretrained(bert).half().save_pretrained(tmp_path / "half")
    AutoTokenizer.from_pretrained(bert).save_pretrained(tmp_path / "half")
    document = Document("", "gout " * 500, [Entity(0, 4, "X")])
    spec = {"encoder": {"name": "transformer", "model": str(tmp_path / "half")}, "decoder": "crf"}
    overrides = {"training.epochs": 2, "training.precision": "bf16"}
    nerloom.train(
        spec, train=[document], out=tmp_path / "m", overrides=overrides, registry=REGISTRY
    )
    losses = [
        json.loads(line)["loss"] for line in (tmp_path / "m/metrics.jsonl").read_text().splitlines()
    ]
    assert len(losses) == 2 and all(0 < loss < 10 for loss in losses)


def test_a_missing_model_names_the_cure(tmp_path):
    with pytest.raises(NerloomError, match=r"--set encoder\.model=NAME"):
        encoder_of(tmp_path / "absent")
