"""Holds an imported token classifier against transformers, word for word, and exports it back.

    python benchmarks/imported.py [NAME_OR_FOLDER] [CORPUS]

The model must tag with B- and I-. A corpus supplies only the words, so its labels may be any.
"""

import sys
import tempfile
from itertools import islice
from pathlib import Path

import torch
import transformers

import nerloom
from nerloom.api import Span, join_words, spans_to_tags, tags_to_spans
from nerloom.data.corpora import Corpus

SENTENCES = 200


def library_tags(name: str, sentences: list[list[str]]) -> list[list[str]]:
    """The likeliest tag of each word's first piece, a sentence at a time."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    classifier = transformers.AutoModelForTokenClassification.from_pretrained(name)
    rows = []
    for words in sentences:
        encoded = tokenizer(words, is_split_into_words=True, return_tensors="pt")
        best = classifier(**encoded).logits[0].argmax(-1).tolist()
        firsts = (encoded.word_to_tokens(word).start for word in range(len(words)))
        rows.append([classifier.config.id2label[best[piece]] for piece in firsts])
    return rows


def our_tags(model: nerloom.Model, documents: list[nerloom.Document]) -> list[list[str]]:
    """The tags of the mentions that `tag` gives, in which a stray I- has become B-."""
    rows = []
    for document in model.tag(documents):
        starts, ends = zip(*document.words[0], strict=True)
        spans = [
            Span(starts.index(e.start), ends.index(e.end) + 1, e.label) for e in document.entities
        ]
        rows.append(spans_to_tags(spans, len(starts)))
    return rows


def report(title: str, ours: list[list[str]], theirs: list[list[str]]) -> int:
    pairs = [pair for rows in zip(ours, theirs, strict=True) for pair in zip(*rows, strict=True)]
    differing, tagged = sum(a != b for a, b in pairs), sum(b != "O" for _, b in pairs)
    print(f"{title}: {differing} of {len(pairs):,} words differ; {tagged} are in mentions")
    return differing


@torch.no_grad()
def main(name: str = "dslim/bert-base-NER", corpus: str = "bc2gm") -> bool:
    test = Corpus.find(corpus).read("test", nerloom.Reader())
    every = ([d.text[start:end] for start, end in row] for d in test for row in d.words)
    sentences = list(islice(every, SENTENCES))
    split = (join_words([words]) for words in sentences)
    documents = [nerloom.Document("", text, words=offsets) for text, offsets in split]
    expected = library_tags(name, sentences)
    with tempfile.TemporaryDirectory() as scratch:
        imported, back = Path(scratch, "imported"), f"{scratch}/back"
        nerloom.import_from("transformers", name, imported)
        mended = [spans_to_tags(tags_to_spans(tags), len(tags)) for tags in expected]
        model = nerloom.load(imported, device="cpu")
        differing = report("imported", our_tags(model, documents), mended)
        nerloom.export_to("transformers", imported, back)
        differing += report("exported back", library_tags(back, sentences), expected)
        pipeline = transformers.pipeline("ner", back, aggregation_strategy="first")
        for mention in pipeline("Ada Lovelace wrote to Charles Babbage in London."):
            print(f"the pipeline finds {mention['word']} ({mention['entity_group']})")
    return differing == 0


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
