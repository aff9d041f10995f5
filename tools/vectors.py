"""Rebuilds the bundled word vectors with gensim's fastText, in about 10 minutes on one core.

    python tools/vectors.py TEXT WORK

TEXT is described in `texts.py`. WORK keeps the full fastText model, which a second run reuses.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np
from gensim.models import FastText
from gensim.models.fasttext import FastTextKeyedVectors, ft_hash_bytes

from nerloom_encoders.lexical import subwords
from nerloom_parsers.words import WORDS
from texts import training_text

WIDTH = 96
N_WORDS, N_NGRAMS = 70_000, 50_000


def train(text: Path, work: Path) -> FastTextKeyedVectors:
    """Skip-gram with case kept, on the words that the default segmenter gives."""
    lines, saved = work / "words.txt", work / "fasttext.kv"
    if not saved.exists():
        work.mkdir(parents=True, exist_ok=True)
        documents = (d for documents in training_text(text).values() for d in documents)
        paragraphs = (part for d in documents for part in d.text.split("\n") if part)
        words = (" ".join(WORDS["symbols"].findall(paragraph)) for paragraph in paragraphs)
        lines.write_text("\n".join(words), "utf-8")
        model = FastText(
            corpus_file=str(lines),
            sg=1,
            vector_size=WIDTH,
            window=3,
            min_count=3,
            min_n=3,
            max_n=5,
            bucket=400_000,
            alpha=0.05,
            sample=1e-4,
            epochs=5,
            workers=1,
        )
        model.wv.save(str(saved))
    return FastTextKeyedVectors.load(str(saved))


def bundle(vectors: FastTextKeyedVectors, path: Path) -> None:
    """The commonest words, and the n-grams that the most words share, along principal axes."""
    words, listed = vectors.index_to_key[:N_WORDS], vectors.vectors[:N_WORDS]
    counts = Counter(ngram for word in vectors.index_to_key for ngram in subwords.ngrams(word))
    ngrams = [ngram for ngram, _ in counts.most_common(N_NGRAMS)]
    buckets = [ft_hash_bytes(ngram.encode()) % vectors.bucket for ngram in ngrams]
    table = np.concatenate([listed, vectors.vectors_ngrams[buckets]]) - listed.mean(0)
    axes = np.linalg.svd(table[:N_WORDS], full_matrices=False)[2]
    subwords.write(path, words, ngrams, table @ axes.T)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Rebuild the bundled word vectors.")
    parser.add_argument("text", type=Path)
    parser.add_argument("work", type=Path)
    arguments = parser.parse_args()
    bundle(train(arguments.text, arguments.work), subwords.BUNDLED)
