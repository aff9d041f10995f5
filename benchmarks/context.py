"""The qualifier `context` beside negspacy and medspaCy's ConText, on the same mentions.

    pip install --no-deps --target PEERS negspacy medspacy loguru
    PYTHONPATH=PEERS python benchmarks/context.py abstracts|full_papers|clinical [--errors]
    python benchmarks/context.py speed [--texts pubmed.xml.gz]

On BioScope, a mention of `biomedical-full` is negated or uncertain if it lies in such a scope. The
cues were chosen on the abstracts, of which 500 are scored.
Each peer is scored at every setting, and its best is shown.
"""

import argparse
import gzip
import re
import sys
import time
from bisect import bisect_left
from dataclasses import replace
from functools import partial
from itertools import islice, pairwise, product
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import nerloom
from nerloom.api import Document, Entity, Qualifier, cache_folder
from nerloom.model.pipeline import of_type, prepared

HERE = Path(__file__).parent
BIOSCOPE = HERE.parent.parent / "shared" / "negation"
CLINICAL = HERE / "context-clinical.txt"
ABSTRACTS = 500
ATTRIBUTES = ("negated", "uncertain", "family")
SCOPES = {"negation": "negated", "speculation": "uncertain"}
MARKS = {"N": "negated", "U": "uncertain", "F": "family"}
MARKED = re.compile(r"\[([^\[\]|]+)(?:\|([NUF]*)(c?))?\]")


def marked(line, id="1"):
    """A document from `No [rash|N] on [penicillin|c].`, where `c` marks a chemical."""
    text, entities = "", []
    *parts, tail = MARKED.split(line)
    for before, name, marks, chemical in zip(*[iter(parts)] * 4, strict=True):
        text += before + name
        label, attributes = "Chemical" if chemical else "Disease", [MARKS[m] for m in marks or ""]
        entity = Entity(len(text) - len(name), len(text), label)
        entities.append(entity.with_attributes(**dict.fromkeys(attributes, True)))
    return Document(id, text + tail, entities)


def clinical():
    lines = [line for line in CLINICAL.read_text("utf-8").splitlines() if line[0] != "#"]
    return [marked(line.replace("\\n", "\n"), str(n)) for n, line in enumerate(lines)]


def bioscope(part):
    """Each article's text, and the ranges of its scopes."""
    with gzip.open(BIOSCOPE / f"bioscope-{part}.xml.gz") as file:
        articles = list(ElementTree.parse(file).iter("Document"))
    for article in articles:
        text, scopes = "", []
        for sentence in article.iter("sentence"):
            kinds = {cue.get("ref"): SCOPES[cue.get("type")] for cue in sentence.iter("cue")}
            text = _read(sentence, text, kinds, scopes)
            text += " " if text.endswith(".") else "\n\n"
        yield text, scopes


def _read(element, text, kinds, scopes):
    start = len(text)
    text += element.text or ""
    for child in element:
        text = _read(child, text, kinds, scopes) + (child.tail or "")
    if element.get("id") in kinds:
        scopes.append((start, len(text), kinds[element.get("id")]))
    return text


def bioscope_mentions(model, part):
    """The model's mentions, with BioScope's attributes. Delete the cached file to tag again."""
    cached = cache_folder() / "benchmarks" / f"bioscope-{part}.jsonl"
    if not cached.exists():
        texts, scopes = zip(*bioscope(part), strict=True)
        cached.parent.mkdir(parents=True, exist_ok=True)
        nerloom.write(map(_with_gold, model.stream(texts), scopes), cached)
    return [Document(d.id, d.text, d.entities) for d in nerloom.read(cached)]


def _with_gold(document, scopes):
    entities = [
        replace(
            e, attributes={a: True for start, end, a in scopes if start <= e.start < e.end <= end}
        )
        for e in document.entities
    ]
    return Document(document.id, document.text, entities)


def ours(qualifier, documents):
    bare = [replace(d, entities=[replace(e, attributes={}) for e in d.entities]) for d in documents]
    return [set(entity.attributes) for d in qualifier(bare) for entity in d.entities]


def spacy_docs(nlp, documents):
    """With nerloom's sentences, and with words cut at the edges of mentions."""
    from spacy.tokens import Doc, Span

    for document in documents:
        text, sentences = document.text, [words[0][0] for words in document.words]
        cuts = {token.idx for token in nlp.tokenizer(text)} | {*sentences, len(text)}
        cuts = sorted(cuts | {edge for e in document.entities for edge in (e.start, e.end)})
        pieces = [(a, text[a:b]) for a, b in pairwise(cuts)]
        pieces = [(start, piece.strip()) for start, piece in pieces if piece.strip()]
        doc = Doc(
            nlp.vocab,
            words=[word for _, word in pieces],
            spaces=[text[at + len(word) : at + len(word) + 1].isspace() for at, word in pieces],
            sent_starts=[start in sentences for start, _ in pieces],
        )
        starts = [start for start, _ in pieces]
        doc.ents = [
            Span(doc, bisect_left(starts, e.start), bisect_left(starts, e.end), e.label)
            for e in document.entities
        ]
        yield doc


def peers(documents):
    """Each peer's answers at each of its settings."""
    # ConText needs neither medspaCy's sentence splitters nor its linker.
    sys.modules.update(PyRuSH=Mock(), pysbd=Mock(), quickumls=Mock())
    import spacy
    from medspacy.context import ConText
    from negspacy.negation import Negex
    from negspacy.termsets import termset

    nlp = spacy.blank("en")
    docs = list(spacy_docs(nlp, documents))
    for name in ("en", "en_clinical", "en_clinical_sensitive"):
        negex = Negex(nlp, "negex", termset(name).get_patterns(), extension_name=name)
        found = [{"negated"} if e._.get(name) else set() for doc in docs for e in negex(doc).ents]
        yield "negspacy", name, found
    for scope in (None, 5, 10, 15):
        context = ConText(nlp, max_scope=scope)
        found = [
            {name for name in ATTRIBUTES if entity._.get(f"is_{name}")}
            for doc in docs
            for entity in context(_cleared(doc)).ents
        ]
        yield "medspaCy", f"max_scope={scope}", found


def _cleared(doc):
    doc.user_data.clear()
    return doc


def score(gold, found, attribute):
    pairs = [(attribute in a, attribute in b) for a, b in zip(gold, found, strict=True)]
    right, wanted, given = pairs.count((True, True)), *map(sum, zip(*pairs, strict=True))
    return 2 * right / max(wanted + given, 1), right / max(given, 1), right / max(wanted, 1)


def compare(model, qualifier, data, errors, alone):
    documents = clinical() if data == "clinical" else bioscope_mentions(model, data)[:ABSTRACTS]
    documents = prepared(model.steps, documents)
    mentions = [(d, entity) for d in documents for entity in d.entities]
    gold = [set(entity.attributes) for _, entity in mentions]
    answers = [("nerloom", "", ours(qualifier, documents)), *([] if alone else peers(documents))]
    for attribute, system in product(ATTRIBUTES, dict.fromkeys(name for name, *_ in answers)):
        scores = [
            (score(gold, found, attribute), how) for name, how, found in answers if name == system
        ]
        (f1, precision, recall), setting = max(scores)
        if f1:
            count = f"{sum(attribute in names for names in gold)} of {len(gold)}"
            figures = f"P {precision:.1%} R {recall:.1%} F1 {f1:.1%}"
            print(f"{attribute} ({count}) {system}: {figures} {setting}")
    for (document, e), wanted, found in zip(mentions, gold, answers[0][2], strict=True):
        if errors and wanted != found:
            before, after = (
                document.text[max(e.start - 90, 0) : e.start],
                document.text[e.end :][:50],
            )
            print(sorted(wanted), sorted(found), repr(f"{before}[{e.text}]{after}"))


def speed(model, qualifier, path):
    """What the qualifier adds to the CPU time of tagging 1,000 abstracts, after 100 others."""
    texts = (d.text for d in nerloom.read(path)) if path else (t for t, _ in bioscope("abstracts"))
    texts = list(islice(texts, 1100))
    list(model.stream(texts[:100]))
    spent = []
    qualifier.qualify = partial(_timed, qualifier.qualify, spent)
    start = time.process_time()
    list(model.stream(texts[100:]))
    rest = time.process_time() - start - sum(spent)
    print(f"{sum(spent):.3f} s beside {rest:.2f} s of CPU time: {sum(spent) / rest:.1%} more")


def _timed(qualify, spent, document):
    start = time.thread_time()
    qualified = qualify(document)
    spent.append(time.thread_time() - start)
    return qualified


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", choices=["abstracts", "full_papers", "clinical", "speed"])
    parser.add_argument("--errors", action="store_true", help="print nerloom's errors")
    parser.add_argument("--alone", action="store_true", help="leave the peers out")
    parser.add_argument("--texts", help="a file to time on, in place of BioScope's abstracts")
    arguments = parser.parse_args()
    model = nerloom.load("biomedical-full")
    [qualifier] = of_type(model.steps, Qualifier)
    if arguments.data == "speed":
        speed(model, qualifier, arguments.texts)
    else:
        compare(model, qualifier, arguments.data, arguments.errors, arguments.alone)


if __name__ == "__main__":
    main()
