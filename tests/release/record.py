"""Has the installed nerloom write what a later one must still open, into the folder given.

Run it with the release, from this folder: python record.py a35f85e
"""

import json
import os
import shutil
import sys
from pathlib import Path

from surface import surface

import nerloom
from nerloom.cli import main

TEXTS = [
    "The patient was given heparin for renal failure.",
    "Wilson disease (WD) was treated with aspirin. WD returned.",
    "No gout was seen after metformin.",
]
MODELS = {
    "bigru-softmax": {
        "encoder": {"name": "bigru", "embedding": 12, "hidden": 8},
        "mixers": [{"name": "attention", "feed_forward": 8}],
    },
    "lexical-crf": {
        "encoder": {"name": "lexical", "embedding": 8, "filters": 8, "vectors": "bert"},
        "mixers": [{"name": "bilstm", "hidden": 8}],
        "decoder": {"name": "crf", "scheme": "bioes"},
        "refiners": ["abbreviations", "repeats"],
    },
    "transformer-span": {
        "encoder": {"name": "transformer", "model": "bert"},
        "decoder": {"name": "span", "hidden": 8, "max_width": 4},
    },
}
MODELS["lexical-crf"]["encoder"]["vector_width"] = 4
COMMON = {"loggers": [], "training": {"epochs": 25, "learning_rate": 0.02}}
STUDY = {
    "base": {**MODELS["bigru-softmax"], **COMMON},
    "vary": {"decoder": ["softmax", "crf"]},
    "set": {"training.epochs": 20},
    "data": ["sample"],
    "seeds": [0],
}


def command(*arguments):
    try:
        main(list(arguments))
    except SystemExit as stop:
        assert not stop.code


def save_tiny_bert(folder):
    from transformers import BertConfig, BertModel, BertTokenizer

    sample = Path(nerloom.__file__).parent / "data/sample/train.jsonl"
    words = {word for document in nerloom.read(sample) for word in document.text.split()}
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *sorted(filter(str.isalpha, words))]
    sizes = {"hidden_size": 16, "intermediate_size": 16, "max_position_embeddings": 32}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, num_attention_heads=2, **sizes)
    BertModel(config).save_pretrained(folder)
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    BertTokenizer(vocabulary, do_lower_case=False).save_pretrained(folder)


def mentions(model):
    documents = nerloom.load(model).tag(TEXTS)
    return {d.text: [[e.start, e.end, e.label, e.score] for e in d.entities] for d in documents}


def record():
    save_tiny_bert("bert")
    for name, spec in MODELS.items():
        nerloom.train(spec | COMMON, "sample", out=name)
    shutil.rmtree("bert")
    nerloom.export("lexical-crf", "export")
    found = {model: mentions(model) for model in [*MODELS, "export", "biomedical"]}
    Path("mentions.json").write_text(json.dumps(found) + "\n")
    Path("surface.json").write_text(json.dumps(surface(), indent=0) + "\n")

    Path("study.yaml").write_text(json.dumps(STUDY) + "\n")
    command("compare", "study.yaml", "--out", "study")
    for bulky in ["report.html", "report.svg", "runs/*/log.txt", "runs/*/.lock"]:
        for path in Path("study").glob(bulky):
            path.unlink()

    Path("texts").mkdir()
    for number, text in enumerate(TEXTS):
        Path(f"texts/{number}.txt").write_text(text)
    command("tag", "export", "texts", "-o", "tagged", "--jobs", "1")
    Path("tagged/2.txt.jsonl").unlink()


if __name__ == "__main__":
    Path(sys.argv[1]).mkdir()
    os.chdir(sys.argv[1])
    record()
