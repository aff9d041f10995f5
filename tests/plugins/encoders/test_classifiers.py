"""Importing and exporting tiny random token classifiers, held against transformers itself."""

import json
import shutil

import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file
from tokenizers import ByteLevelBPETokenizer, processors

import nerloom
from helpers import found
from nerloom import Document, NerloomError
from nerloom.api import join_words, tags_to_spans
from nerloom.testing.corpus import tiny_corpus

BIO = ["I-Disease", "B-Chemical", "O", "B-Disease", "I-Chemical"]
SIZES = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2}
SIZES |= {"intermediate_size": 32, "initializer_range": 0.5}
CORPUS = tiny_corpus()
SENTENCES = [document.text.split()[:4] for document in CORPUS] + [["Aspirin", "IL2", "\xe9"]]


def save(kind, config, tokenizer, folder, tags):
    config.id2label = dict(enumerate(tags))
    config.label2id = {tag: output for output, tag in enumerate(tags)}
    torch.manual_seed(0)
    classifier = kind(config)
    for name, weight in classifier.named_parameters():
        if "norm" in name.lower() or name.endswith("bias"):
            weight.data += 0.2 * torch.randn_like(weight)
    classifier.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return folder


@pytest.fixture
def classifier(bert, tmp_path):
    def make(tags=BIO, lowercase=False):
        tokenizer = transformers.AutoTokenizer.from_pretrained(bert, do_lower_case=lowercase)
        config = transformers.BertConfig.from_pretrained(bert, **SIZES)
        kind = transformers.BertForTokenClassification
        return save(kind, config, tokenizer, tmp_path / "classifier", tags)

    return make


def byte_level(family, folder, prefix_space=False, **settings):
    bpe = ByteLevelBPETokenizer(add_prefix_space=prefix_space)
    lines = [text for document in CORPUS for text in (document.text, f" {document.text}")]
    bpe.train_from_iterator(lines, special_tokens=["<s>", "<pad>", "</s>"], show_progress=False)
    frame = [("<s>", 0), ("</s>", 2)]
    bpe.post_processor = processors.TemplateProcessing("<s> $A </s>", special_tokens=frame)
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=bpe._tokenizer, pad_token="<pad>", add_prefix_space=prefix_space
    )
    ids = {f"{name}_token_id": 1 for name in ("pad", "bos", "eos", "cls", "sep")}
    config = getattr(transformers, f"{family}Config")(
        vocab_size=len(tokenizer), **ids, **SIZES, **settings
    )
    kind = getattr(transformers, f"{family}ForTokenClassification")
    return save(kind, config, tokenizer, folder, BIO)


def by_transformers(folder, names=None):
    """The mentions in the tags of each word's first piece, as the library's pipeline gives them."""
    pipeline = transformers.pipeline("ner", str(folder), ignore_labels=[], device="cpu")
    mentions = []
    for words in SENTENCES:
        text, (offsets,) = join_words([words])
        pieces = pipeline(text)
        previous_ends = [0, *(end for _, end in offsets[:-1])]
        firsts = (next(p["entity"] for p in pieces if p["end"] > end) for end in previous_ends)
        spans = tags_to_spans([(names or {}).get(tag, tag) for tag in firsts])
        mentions += [(offsets[s.start][0], offsets[s.end - 1][1], s.label) for s in spans]
    assert len(mentions) > 5
    return mentions


def by_nerloom(folder):
    split = (join_words([words]) for words in SENTENCES)
    documents = [Document("", text, words=offsets) for text, offsets in split]
    return found(*nerloom.load(folder, device="cpu").tag(documents))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("tags", "meanings"),
    [
        ("I-B B-A O B-B I-A", None),
        ("O I-A I-B B-B", None),
        ("S-A E-A O I-A B-A S-B", None),
        ("U-A L-A O B-A I-A", "S-A E-A O B-A I-A"),
        ("I-A E-A O", None),
        ("gene-family O X", "I-gene-family O I-X"),
        ("A-I o b-B A-B", "I-A O B-B B-A"),
        ("I B 0", "I-Entity B-Entity O"),
    ],
)
def test_any_scheme_and_order_gives_the_librarys_mentions(tags, meanings, classifier, tmp_path):
    source = classifier(tags.split())
    nerloom.import_from("transformers", source, tmp_path / "m")
    names = dict(zip(tags.split(), (meanings or tags).split(), strict=True))
    assert by_nerloom(tmp_path / "m") == by_transformers(source, names)


def test_a_cased_vocabulary_that_was_trained_in_lower_case_stays_so(classifier, tmp_path):
    source = classifier(lowercase=True)
    nerloom.import_from("transformers", source, tmp_path / "m")
    assert by_nerloom(tmp_path / "m") == by_transformers(source)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "settings"),
    [
        ("Roberta", {"prefix_space": True}),
        ("Roberta", {}),
        ("ModernBert", {}),
        ("ModernBert", {"norm_bias": True, "classifier_bias": True, "prefix_space": True}),
    ],
)
def test_other_families_go_both_ways(family, settings, tmp_path):
    source = byte_level(family, tmp_path / "source", **settings)
    nerloom.import_from("transformers", source, tmp_path / "m")
    nerloom.export_to("transformers", tmp_path / "m", tmp_path / "back")
    expected = by_transformers(source)
    assert by_nerloom(tmp_path / "m") == by_transformers(tmp_path / "back") == expected


@pytest.mark.slow
def test_an_import_is_a_model_like_any_other(classifier, cli, tmp_path):
    source = classifier()
    expected = by_transformers(source)
    assert cli("import", source, "--out", "m").status == 0
    shutil.rmtree(source)

    assert by_nerloom("m") == expected
    assert max(e.end for e in nerloom.load("m").tag("gout in the rat " * 200).entities) > 3000
    assert json.loads(cli("evaluate", "m", "sample", "--json").out)["predicted"]
    gout = Document("", "gout", [nerloom.Entity(0, 4, "Disease")])
    [linked] = nerloom.load("m", overrides={"linker": "dictionary"}).link([gout])
    assert linked.entities[0].concepts[0].id == "MESH:D006073"
    assert cli("export", "m", "--out", "onnx").status == 0
    assert by_nerloom("onnx") == expected
    assert cli("export", "m", "--to", "transformers", "--out", "back").status == 0
    assert by_transformers(tmp_path / "back") == expected
    assert len({path.stat().st_mode for path in (tmp_path / "back").iterdir()}) == 1

    frozen = {"training.epochs": 1, "training.learning_rate": 1e-9, "loggers": []}
    nerloom.train(init="m", train=CORPUS, out="more", overrides=frozen, device="cpu")
    assert by_nerloom("more") == expected


@pytest.mark.slow
def test_a_tag_that_the_scheme_lacked_can_be_learned(classifier, tmp_path):
    nerloom.import_from("transformers", classifier(["O", "A"]), tmp_path / "m")
    twice = Document("", "gout gout", [nerloom.Entity(0, 4, "A"), nerloom.Entity(5, 9, "A")])
    settings = {
        "epochs": 1,
        "batch_size": 1,
        "learning_rate": 0.02,
        "pretrained_learning_rate": 0.02,
    }
    model = nerloom.train(
        init=tmp_path / "m",
        train=[twice] * 80,
        out=tmp_path / "more",
        overrides={"training": settings, "loggers": []},
        device="cpu",
    )
    assert found(model.tag(twice.text)) == found(twice)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["bert", "ModernBert"])
def test_a_model_trained_with_lora_goes_to_the_pipeline_merged(family, bert, tmp_path):
    base = bert if family == "bert" else byte_level(family, tmp_path / "base", norm_bias=True)
    spec = {
        "encoder": {"name": "transformer", "model": str(base), "lora": 2},
        "loggers": [],
        "training": {"epochs": 1, "batch_size": 4, "learning_rate": 0.02},
    }
    nerloom.train(spec, train=CORPUS * 8, out=tmp_path / "m", device="cpu")
    nerloom.export_to("transformers", tmp_path / "m", tmp_path / "back")
    assert not any("lora" in name for name in load_file(tmp_path / "back/model.safetensors"))
    assert by_transformers(tmp_path / "back") == by_nerloom(tmp_path / "m")
    nerloom.import_from("transformers", tmp_path / "back", tmp_path / "again")
    assert by_nerloom(tmp_path / "again") == by_nerloom(tmp_path / "m")


def test_unnamed_outputs_need_tags_and_padding_is_no_label(classifier, cli):
    source = classifier(["LABEL_0", "LABEL_1", "LABEL_2", "LABEL_3"])
    assert "--tags O,B-X,I-X" in cli("import", source, "-o", "m").err
    assert "4 outputs" in cli("import", source, "-o", "m", "--tags", "O,B-A").err
    outcome = cli("import", source, "-o", "m", "--tags", "[PAD], B-A, O, X")
    assert "left out the outputs '[PAD]', 'X'" in outcome.err
    assert nerloom.load("m").labels == ["A"]


def edit_config(folder, **changes):
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(config | changes))


def edit_weights(folder, change):
    save_file(change(load_file(folder / "model.safetensors")), folder / "model.safetensors")


def with_code(folder):
    (folder / "own.py").write_text("open('ran', 'w')")
    edit_config(folder, auto_map={"AutoConfig": "own.Config"})


def with_crf(folder):
    edit_weights(folder, lambda weights: weights | {"crf.transitions": torch.zeros(5, 5)})


def without_head(folder):
    edit_weights(folder, lambda weights: {k: w for k, w in weights.items() if "classif" not in k})


def named(*tags):
    return lambda folder: edit_config(folder, id2label=dict(enumerate(tags)))


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (with_code, "code of its own"),
        (with_crf, "crf.transitions"),
        (without_head, "classifier.bias"),
        (lambda f: edit_config(f, architectures=["BertForSequenceClassification"]), "not a token"),
        (lambda f: (f / "model.safetensors").write_text("version https://git-lfs"), "imported"),
        (lambda f: (f / "config.json").unlink(), "config.json"),
        (lambda f: (f / "tokenizer.json").unlink(), "tokenizer"),
        (named("NOUN", "VERB", "ADJ", "ADV", "X"), "no tag O"),
        (named("O", "B-A", "I-A", "B_A", "B-B"), "'B-A' and 'B_A' mean the same"),
        (named("O", "B-A", "I-A", "Other", "B-B"), "'Other' has no prefix"),
    ],
)
def test_what_would_not_tag_as_before_is_refused(spoil, reason, classifier, cli, tmp_path):
    spoil(source := classifier())
    outcome = cli("import", source, "--out", "m")
    assert (outcome.status, reason in outcome.err) == (2, True), outcome.err
    assert "--set" not in outcome.err
    assert [path.name for path in tmp_path.iterdir()] == ["classifier"]


def test_a_head_with_more_to_it_is_noticed(classifier, tmp_path, monkeypatch):
    kind = transformers.BertForTokenClassification
    source, forward = classifier(), kind.forward

    def squashing(self, **inputs):
        output = forward(self, **inputs)
        output.logits = output.logits.tanh()
        return output

    monkeypatch.setattr(kind, "forward", squashing)
    with pytest.raises(NerloomError, match="scores a test sentence differently"):
        nerloom.import_from("transformers", source, tmp_path / "m")


@pytest.mark.slow
def test_only_our_own_outputs_are_replaced(classifier, cli, file):
    source = classifier()
    for command in (["import", source, "-o", "m"], ["export", "m", "--to=transformers", "-o", "e"]):
        assert cli(*command).status == 0
        note = file(f"{command[-1]}/README.md", "mine")
        assert "--overwrite" in cli(*command).err
        assert cli(*command, "--overwrite").status == 0
        assert note.read_text() == "mine"
        assert "in use" in cli(*command[:-1], source, "--overwrite").err


def test_other_models_are_told_why_they_cannot_go(cli):
    message = cli("export", "biomedical", "--to", "transformers", "-o", "e").err
    assert "the encoder 'lexical', the mixer 'bilstm', the decoder 'crf'" in message
    assert (
        "Did you mean 'transformers'" in cli("export", "biomedical", "--to=transformer", "-oe").err
    )
    assert "only for ONNX" in cli("export", "biomedical", "--to=transformers", "--int8", "-oe").err
