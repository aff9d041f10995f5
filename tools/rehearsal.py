"""Rebuilds the text on which fine-tuning rehearses a base model's labels.

    python tools/rehearsal.py TEXT

TEXT is described in `texts.py`. The lines are drawn from a bigram model of it, so they have the
words of abstracts, and none of their sentences.
"""

import random
import sys
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

from nerloom.training.fine_tuning import REHEARSAL
from nerloom_parsers.words import WORDS
from texts import training_text

N_LINES, SHORTEST, LONGEST = 4000, 10, 40
STOP = "."


def lines(folder: Path, rng: random.Random) -> list[str]:
    texts = training_text(folder)
    documents = [
        *texts["pubmed21n1298"][:6000],
        *texts["dismech-cache"],
        *texts["drug-reviews"][:2000],
    ]
    following = defaultdict(list)
    for document in documents:
        for word, after in Counter(pairwise(WORDS["symbols"].findall(document.text))):
            following[word].append(after)
    drawn: list[str] = []
    while len(drawn) < N_LINES:
        words = [rng.choice(following[STOP])]
        while words[-1] != STOP and len(words) <= LONGEST:
            words.append(rng.choice(following.get(words[-1], [STOP])))
        if SHORTEST <= len(words) <= LONGEST:
            drawn.append(" ".join(words))
    return drawn


if __name__ == "__main__":
    REHEARSAL.write_text("\n".join(lines(Path(sys.argv[1]), random.Random(0))) + "\n", "utf-8")
