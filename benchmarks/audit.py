"""Tags a large file and lists its ids, for a person or a model to judge.

python benchmarks/audit.py FILE [--skip 0] [--limit 3000]

It prints the commonest pairs of text and id, and then a seeded random sample of ids, each in its
context. Look for kinds of error in one part of a file, and judge on another. The bundled
terminology learned nothing from the last 6,000 abstracts of the update file pubmed21n1298.
"""

import argparse
import random
from collections import Counter, defaultdict
from itertools import islice

import nerloom

CONTEXT = 40


def described(mention):
    concepts = " + ".join(f"{c.id} {c.name}" for c in mention.concepts)
    first = mention.concepts[0]
    organism = f" of {first.taxon}" if first.taxon else ""
    return f"{mention.text} [{mention.label}] -> {concepts}{organism} ({first.match})"


def in_context(document, mention):
    before = document.text[max(mention.start - CONTEXT, 0) : mention.start]
    after = document.text[mention.end : mention.end + CONTEXT]
    return " ".join(f"{document.id}: {before}<<{mention.text}>>{after}".split())


def report(documents, n_pairs, n_random, seed):
    linked, n_mentions = [], Counter()
    for document in documents:
        n_mentions.update(mention.label for mention in document.entities)
        linked += [
            (mention, in_context(document, mention))
            for mention in document.entities
            if mention.concepts
        ]
    for label, count in Counter(mention.label for mention, _ in linked).most_common():
        yield f"{label}: {count:,} of {n_mentions[label]:,} mentions have an id"

    rng, pairs = random.Random(seed), defaultdict(list)
    for mention, context in linked:
        pairs[mention.text, *(concept.id for concept in mention.concepts)].append(
            (mention, context)
        )
    yield f"\nThe {n_pairs} commonest pairs, each with one example"
    for found in sorted(pairs.values(), key=len, reverse=True)[:n_pairs]:
        mention, context = rng.choice(found)
        yield f"{len(found)}\t{described(mention)}\t{context}"
    yield f"\n{n_random} ids at random"
    for mention, context in random.Random(seed).sample(linked, min(n_random, len(linked))):
        yield f"{mention.concepts[0].score}\t{described(mention)}\t{context}"


def main():
    parser = argparse.ArgumentParser(description="List the ids that a model gives a large file.")
    parser.add_argument("file", help="anything that `nerloom tag` reads")
    parser.add_argument("--model", default="biomedical-full")
    parser.add_argument("--skip", type=int, default=0, help="documents at the file's start")
    parser.add_argument("--limit", type=int, default=3000, help="documents")
    parser.add_argument("--pairs", type=int, default=200)
    parser.add_argument("--random", type=int, default=300)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    last = arguments.skip + arguments.limit
    documents = islice(nerloom.read(arguments.file), arguments.skip, last)
    tagged = nerloom.load(arguments.model).stream(documents)
    print(*report(tagged, arguments.pairs, arguments.random, arguments.seed), sep="\n")


if __name__ == "__main__":
    main()
