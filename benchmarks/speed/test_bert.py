"""BERT-base against the transformers library. No speed here depends on the weights."""

from functools import cache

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
    texts, size = [document.text for document in sentences], 40 * scale
    if request.param == "abstracts":
        texts, size = abstracts, 4 * scale
    # Sorted, so that the pipeline's batches have little padding. nerloom sorts for itself.
    rounds = [sorted(texts[n * size :][:size], key=len) for n in range(3)]
    return f"Raw {request.param}, BERT-base: words a second", [texts[-size // 4 :], *rounds]


@pytest.fixture(scope="module")
def folders(bert, sentences, tmp_path_factory):
    """They learn two sentences by heart, since int8 would not agree with a model that guesses."""
    out, lesson = tmp_path_factory.mktemp("bert"), sentences[:2]

    @cache
    def folder(name):
        if name == "int8":
            nerloom.export(folder("fp32"), out / name, int8=True, check=lesson)
        else:
            parts, steps = ({}, 20) if name == "fp32" else (SYNTAX, 2)
            spec = {"encoder": {"name": "transformer", "model": bert}, "loggers": [], **parts}
            overrides = {"training": {"epochs": 1, "batch_size": 2, "learning_rate": 1e-4}}
            nerloom.train(spec, train=lesson * steps, out=out / name, overrides=overrides)
        return out / name

    return folder


def classifier(bert):
    network = transformers.AutoModelForTokenClassification.from_pretrained(
        bert, id2label={0: "O", 1: "B-Disease", 2: "I-Disease"}
    )
    with torch.no_grad():  # a random head would give the pipeline many entities to gather
        network.classifier.bias[0] = 10
    return network, transformers.AutoTokenizer.from_pretrained(bert)


@pytest.mark.parametrize("batch_size", [1, 4, 10])
def test_pipeline(race, batch_size, course, bert, device):
    (group, rounds), (network, tokenizer) = course, classifier(bert)
    if batch_size > len(rounds[-1]):
        batch_size = 2  # a round has only four abstracts
    settings = {"batch_size": batch_size, "aggregation_strategy": "first", "stride": 128}
    pipeline = transformers.pipeline(
        "token-classification", network, tokenizer=tokenizer, device=device, **settings
    )
    race(group, f"peer: transformers pipeline, batches of {batch_size}", pipeline, rounds, n_words)


@pytest.mark.parametrize("name", ["fp32", "with syntax and GAT", "int8"])
def test_tagging(race, record, name, course, folders, device, flops):
    group, rounds = course
    model = nerloom.load(folders(name), device="auto" if name == "int8" else device)
    race(group, name, model.tag, rounds, n_words)
    if name == "fp32":
        documents = [nerloom.Document("", text) for text in rounds[-1]]
        rows = (row for d in model.tag(documents) for row in sentences_of(d))
        pieces = sum(model.network.prepare(row).n_pieces for row in rows)
        layers = model.network.encoder.network.encoder
        needed = 2 * pieces * sum(weight.numel() for weight in layers.parameters())
        limit = flops / needed * n_words(rounds[-1])
        record(group, "the machine's limit for fp32 matrix products", limit)


@pytest.fixture
def lessons(sentences, scale):
    """One step to warm up with, and ten that count."""
    return sentences[-16:], sentences[: 160 * scale]


def test_trainer(record, lessons, bert, device, tmp_path):
    network, tokenizer = classifier(bert)
    arguments = transformers.TrainingArguments(
        tmp_path,
        per_device_train_batch_size=16,
        num_train_epochs=1,
        train_sampling_strategy="sequential",
        save_strategy="no",
        report_to=[],
        use_cpu=device == "cpu",
        bf16=device == "cuda",
    )
    collator = transformers.DataCollatorForTokenClassification(tokenizer)
    for lesson in lessons:
        examples = [dict(tokenizer(words(d)[0], is_split_into_words=True)) for d in lesson]
        # Less padding than `group_by_length` leaves on any amount of data.
        examples.sort(key=lambda example: len(example["input_ids"]))
        labelled = [example | {"labels": [0] * len(example["input_ids"])} for example in examples]
        outcome = transformers.Trainer(network, arguments, collator, labelled).train()
    rate = n_words(d.text for d in lesson) / outcome.metrics["train_runtime"]
    record(TRAINING, "peer: transformers' `Trainer`, sorted by length", rate)


def test_training(record, lessons, bert, device, tmp_path):
    spec = {"encoder": {"name": "transformer", "model": bert}, "loggers": []}
    settings = {"overrides": {"training.epochs": 1, "training.batch_size": 16}, "device": device}
    for lesson in lessons:
        model = nerloom.train(spec, train=lesson, out=tmp_path / str(len(lesson)), **settings)
    record(TRAINING, "nerloom", n_words(d.text for d in lesson) / model.training["seconds"])
