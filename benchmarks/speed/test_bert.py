"""BERT-base against the transformers library. No speed here depends on the weights."""

import pytest
import torch
import transformers

import nerloom
from helpers import words
from nerloom.documents.sentence import sentences_of

SYNTAX = {
    "parser": {"name": "spacy", "model": "en_core_web_sm"},
    "mixers": ["syntax-features", {"name": "gat", "layers": 4, "heads": 12, "units": 64}],
}
TRAINING = "Training BERT-base: words a second"


def n_words(texts):
    return sum(len(text.split()) for text in texts)


@pytest.fixture(scope="module")
def scale(device):
    return 1 if device == "cpu" else 7


@pytest.fixture(params=["sentences", "abstracts"])
def course(request, abstracts, sentences, scale):
    """A group's name, and its rounds. The first is short, as it only warms up."""
    texts, size = [document.text for document in sentences], 120 * scale
    if request.param == "abstracts":
        texts, size = abstracts, 12 * scale
    group = f"Raw {request.param} to entities, BERT-base: words a second"
    return group, [texts[-2:], texts[:size]]


@pytest.fixture(scope="module")
def folders(bert, sentences, tmp_path_factory):
    """They learn two sentences by heart, since int8 would not agree with a model that guesses."""
    out, lesson = tmp_path_factory.mktemp("bert"), sentences[:2]
    for name, parts in {"fp32": {}, "with syntax and GAT": SYNTAX}.items():
        spec = {"encoder": {"name": "transformer", "model": bert}, "loggers": [], **parts}
        overrides = {"training": {"epochs": 1, "batch_size": 2, "learning_rate": 1e-4}}
        nerloom.train(spec, train=lesson * 20, out=out / name, overrides=overrides)
    nerloom.export(out / "fp32", out / "int8", int8=True, check=lesson)
    return out


def classifier(bert):
    network = transformers.AutoModelForTokenClassification.from_pretrained(
        bert, id2label={0: "O", 1: "B-Disease", 2: "I-Disease"}
    )
    with torch.no_grad():  # a random head would give the pipeline many entities to gather
        network.classifier.bias[0] = 10
    return network, transformers.AutoTokenizer.from_pretrained(bert)


@pytest.mark.parametrize("batch_size", [1, 4, 16])
def test_pipeline(race, batch_size, course, bert, device):
    (group, rounds), (network, tokenizer) = course, classifier(bert)
    settings = {"batch_size": batch_size, "aggregation_strategy": "first", "stride": 128}
    pipeline = transformers.pipeline(
        "token-classification", network, tokenizer=tokenizer, device=device, **settings
    )
    race(group, f"peer: transformers pipeline, batches of {batch_size}", pipeline, rounds, n_words)


@pytest.mark.parametrize("name", ["fp32", "with syntax and GAT", "int8"])
def test_tagging(race, record, name, course, folders, device, flops):
    group, rounds = course
    model = nerloom.load(folders / name, device="auto" if name == "int8" else device)
    rate = race(group, name, model.tag, rounds, n_words)
    if name == "fp32":
        documents = [nerloom.Document("", text) for text in rounds[-1]]
        rows = (row for d in model._pipeline.prepared(documents) for row in sentences_of(d))
        pieces = sum(model._pipeline.network.prepare(row).n_pieces for row in rows)
        layers = model._pipeline.network.encoder.network.encoder
        needed = 2 * pieces * sum(weight.numel() for weight in layers.parameters())
        limit = flops / needed * n_words(rounds[-1])
        record(group, f"the matrix-product limit; fp32 reaches {rate / limit:.0%}", limit)


@pytest.fixture
def lesson(sentences, scale):
    return sentences[: 128 * scale]


def test_trainer(record, lesson, bert, device, tmp_path):
    network, tokenizer = classifier(bert)
    rows = [words(document)[0] for document in lesson]
    examples = [dict(tokenizer(words, is_split_into_words=True)) for words in rows]
    arguments = transformers.TrainingArguments(
        tmp_path,
        per_device_train_batch_size=16,
        num_train_epochs=1,
        train_sampling_strategy="group_by_length",
        save_strategy="no",
        use_cpu=device == "cpu",
        bf16=device == "cuda",
    )
    trainer = transformers.Trainer(
        network,
        arguments,
        transformers.DataCollatorForTokenClassification(tokenizer),
        [example | {"labels": [0] * len(example["input_ids"])} for example in examples],
    )
    seconds = trainer.train().metrics["train_runtime"]
    record(TRAINING, "peer: Trainer, grouped by length", n_words(d.text for d in lesson) / seconds)


def test_training(record, lesson, bert, device, tmp_path):
    spec = {"encoder": {"name": "transformer", "model": bert}, "loggers": []}
    overrides = {"training.epochs": 1, "training.batch_size": 16}
    model = nerloom.train(spec, train=lesson, out=tmp_path, overrides=overrides, device=device)
    record(TRAINING, "nerloom", n_words(d.text for d in lesson) / model.training["seconds"])
