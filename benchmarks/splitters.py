"""Sentence splitters on GENIA's abstracts, rebuilt from their sentences, and on BC5CDR's.

pip install blingfire nupunkt pysbd syntok
python benchmarks/splitters.py GENIA_DEV_JSONLINES
"""

import re
import sys
import time
from itertools import accumulate, groupby

import blingfire
import nupunkt
import pysbd
import sentencex
import syntok.segmenter

import nerloom
from nerloom.data.corpora import Corpus

SPLITTERS = {
    "sentencex": lambda text: list(sentencex.segment("en", text)),
    "blingfire": lambda text: blingfire.text_to_sentences(text).split("\n"),
    "nupunkt": nupunkt.sent_tokenize,
    "pysbd": pysbd.Segmenter().segment,
    "syntok": lambda text: [
        "".join(map(str, sentence))
        for paragraph in syntok.segmenter.analyze(text)
        for sentence in paragraph
    ],
}


def solid(text):
    return len("".join(text.split()))


def boundaries(sentences):
    """Counted in characters other than spaces, which some splitters do not keep."""
    return set(list(accumulate(filter(None, map(solid, sentences))))[:-1])


def as_typed(sentence):
    return re.sub(r" (?=[.,;:)\]%])|(?<=[(\[]) ", "", sentence.text)


def main(genia):
    grouped = groupby(nerloom.read(genia), lambda sentence: sentence.extra["doc_id"])
    abstracts = [list(map(as_typed, sentences)) for _, sentences in grouped]
    raw = Corpus.find("bc5cdr-pubtator").read("dev", nerloom.Reader())
    for name, split in SPLITTERS.items():
        pairs = [(boundaries(gold), boundaries(split(" ".join(gold)))) for gold in abstracts]
        right = sum(len(gold & found) for gold, found in pairs)
        recall, precision = (right / sum(map(len, side)) for side in zip(*pairs, strict=True))
        began = time.perf_counter()
        outputs = [split(document.text) for document in raw]
        seconds = time.perf_counter() - began
        cut = sum(
            any(solid(d.text[: e.start]) < at < solid(d.text[: e.end]) for at in found)
            for d, found in zip(raw, map(boundaries, outputs), strict=True)
            for e in d.entities
        )
        print(f"{name}: P {precision:.1%}, R {recall:.1%}; {cut} mentions cut; {seconds:.2f} s")


if __name__ == "__main__":
    main(sys.argv[1])
