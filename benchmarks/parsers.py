"""The bundled parser beside `en_core_web_sm`: scores and speed on a treebank, with gold words.

    OMP_NUM_THREADS=1 python benchmarks/parsers.py craft/dev.conllu [--model FOLDER]

Both tag parts of speech and parse, through nerloom's contract for parsers. spaCy's own time is
that of `nlp.pipe` alone, without `ner` and the lemmatizer, at its best batch size.
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path

from spacy.tokens import Doc

import nerloom
from nerloom.api import Setup
from nerloom.documents.sentence import sentences_of
from nerloom.scoring.syntax import syntax_scores
from nerloom_parsers import BiomedicalOptions, SpacyOptions
from nerloom_parsers.spacy import SpacyParser
from nerloom_parsers.trained import TrainedParser

SPACY_BATCHES = (32, 64, 256)


def scores(parser, documents):
    parsed = [
        replace(d, parses=parser.parse([s.words for s in sentences_of(d)])) for d in documents
    ]
    return "  ".join(f"{k} {100 * v.f1:.2f}" for k, v in syntax_scores(documents, parsed).items())


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def run_spacy(nlp, sentences, batch_size):
    starts = ([place == 0 for place in range(len(words))] for words in sentences)
    docs = [Doc(nlp.vocab, w, sent_starts=s) for w, s in zip(sentences, starts, strict=True)]
    return seconds(list, nlp.pipe(docs, batch_size=batch_size))


def main(treebank, model):
    documents = list(nerloom.read(treebank))
    sentences = [sentence.words for document in documents for sentence in sentences_of(document)]
    spacy, ours, theirs = SpacyParser(SpacyOptions(), Setup()), [], []
    for batch_size in SPACY_BATCHES:
        # Loaded anew each time, so that it remembers no word from the round before.
        parser = TrainedParser(BiomedicalOptions(model=model), Setup())
        ours.append(seconds(parser.parse, sentences))
        theirs.append(run_spacy(spacy.nlp, sentences, batch_size))
    words = sum(map(len, sentences))
    for name, one, times in [("biomedical", parser, ours), ("en_core_web_sm", spacy, theirs)]:
        print(f"{name:15} {scores(one, documents)}  {words / min(times):,.0f} words a CPU second")
    print(f"{min(theirs) / min(ours):.2f} times as fast")


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    arguments.add_argument("treebank", type=Path)
    arguments.add_argument("--model", type=Path, help="a parser in place of the bundled one")
    main(**vars(arguments.parse_args()))
