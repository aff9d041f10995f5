import subprocess
import sys
import time
from pathlib import Path

import nerloom
from nerloom.api import Parse, Setup
from nerloom.testing.corpus import EXTREMES, tiny_corpus

ROOT = Path(__file__).parent.parent
SHARED = ROOT.parent / "shared"
SAMPLES = ROOT / "tests/plugins/formats/samples"
NERLOOM = [sys.executable, "-m", "nerloom"]
REGISTRY = nerloom.Registry()

TINY_SPEC = {
    "encoder": {"name": "bigru", "embedding": 24, "hidden": 16},
    "decoder": "crf",
    "loggers": ["metrics"],
    "training": {"epochs": 2, "learning_rate": 0.02},
}
TINY_PARSER = TINY_SPEC | {
    "decoder": "softmax",
    "heads": [{"name": "dependencies", "arc_width": 16, "relation_width": 4, "dropout": 0}],
    "training": {"epochs": 4, "batch_size": 16, "learning_rate": 0.03},
}


def build(kind, name, options=None, **setup):
    entry = REGISTRY.find(kind, name)
    return entry.load()(entry.component.options(**(options or {})), Setup(**setup))


def inputs_of(stage, *sentences):
    import torch

    arrays = stage.collate(list(map(stage.prepare, sentences)))
    return {name: torch.as_tensor(array) for name, array in arrays.items()}


def read(path, **settings):
    return list(nerloom.read(path, registry=REGISTRY, **settings))


def found(*documents):
    return [(e.start, e.end, e.label) for document in documents for e in document.entities]


def named(*documents):
    return [(e.text, e.label) for document in documents for e in document.entities]


def words(document):
    return [[document.text[start:end] for start, end in row] for row in document.words]


def invented_parse(sentence):
    """The first word is the root and heads the punctuation. Other words hang from the last."""
    marks = [not word.isalnum() for word in sentence]
    heads = [0 if mark else max(index - 1, 0) for index, mark in enumerate(marks)]
    relations = ["root", *("punct" if mark else "dep" for mark in marks[1:])]
    return Parse(["PUNCT" if mark else "NOUN" for mark in marks], heads, relations)


def write_parses(path, extremes=True):
    """Invented parses of every sentence that the component checks use."""
    from nerloom.authoring.starters import starter
    from nerloom.registry import Entry

    component = starter("segmenter")
    segmenter = Entry(component, None).load()(component.options(), Setup())
    lines = []
    for text in [*(document.text for document in tiny_corpus()), *EXTREMES * extremes]:
        for row in segmenter.segment(text):
            sentence = [text[start:end] for start, end in row]
            for i, (word, pos, head, relation) in enumerate(
                zip(sentence, *invented_parse(sentence), strict=True)
            ):
                cells = [i + 1, word, word, pos, pos, "_", head + 1 if i else 0, relation, "_", "_"]
                lines.append("\t".join(map(str, cells)))
            lines.append("")
    path.write_text("\n".join(lines) + "\n", "utf-8")
    return path


def run(*command, **settings):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **settings)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-3000:]
    return done.stdout


def wait_until(condition, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return result


def load_on_torch(model):
    """A bundled model, passing over the graphs beside its weights."""
    from nerloom.backends.loading import load_on
    from nerloom.model.folder import SavedModel

    saved = SavedModel.open(model)
    return load_on("torch", saved, saved.spec(REGISTRY))
