import random
import re
from itertools import product

import numpy as np
import pytest

import nerloom
from helpers import build
from nerloom import Document, Entity
from nerloom.api import Sentence, Span, join_words
from nerloom.documents.alignment import align
from nerloom.model import windows

ORGANS, FAULTS = ["renal", "hepatic", "cardiac"], ["failure", "injury", "pain"]
# Each sentence, and the words of its mentions.
FRAMES = {
    "Organ or Organ Fault was seen": [[0, 3], [2, 3]],
    "no Organ Fault": [[1, 2]],
    "Fault in left and right knee": [[0, 1, 2, 5], [0, 1, 4, 5]],
    "Organ and Organ Fault or Fault": [[0, 3], [0, 5], [2, 3], [2, 5]],
}


def document(frame, rng, lead=0):
    choices = {"Organ": ORGANS, "Fault": FAULTS}
    words = ["then"] * lead + [rng.choice(choices.get(w, [w])) for w in frame.split()]
    text, (places,) = join_words([words])
    entities = []
    for mention in FRAMES[frame]:
        span = Span.over([lead + word for word in mention], "Disease")
        ranges = tuple((places[a][0], places[b - 1][1]) for a, b in span.fragments or [span[:2]])
        fragments = ranges if len(ranges) > 1 else ()
        entities.append(Entity(ranges[0][0], ranges[-1][1], "Disease", fragments=fragments))
    return Document("", text, entities, words=[places])


def corpus(count, seed):
    rng = random.Random(seed)
    return [document(frame, rng, rng.randint(0, 3)) for frame in list(FRAMES) * count]


def ranges(*documents):
    return [sorted(entity.ranges for entity in d.entities) for d in documents]


def train(decoder, out, **training):
    spec = {
        "encoder": {"name": "bigru", "embedding": 24, "hidden": 24, "dropout": 0},
        "decoder": decoder,
        "loggers": [],
        "training": {"epochs": 4, "batch_size": 16, "learning_rate": 0.02} | training,
    }
    return nerloom.train(spec, train=corpus(80, 0), out=out, device="cpu")


@pytest.mark.slow
def test_it_finds_mentions_that_share_words_and_ends_and_so_does_its_export(tmp_path, caplog):
    decoder = {"name": "discontinuous", "max_width": 6, "hidden": 32}
    model, test = train(decoder, tmp_path / "m", swap_mentions=1), corpus(10, 1)
    assert "discontinuous" not in caplog.text
    assert ranges(*model.tag(test)) == ranges(*test) and model.evaluate(test).f1 == 1
    tagged = model.tag("renal or hepatic failure was seen")
    assert [entity.text for entity in tagged.entities] == ["renal failure", "hepatic failure"]

    nerloom.export(tmp_path / "m", tmp_path / "e", check=test)
    assert ranges(*nerloom.load(tmp_path / "e").tag(test)) == ranges(*test)


def test_other_decoders_get_no_gapped_mention_and_the_user_is_told(tmp_path, caplog):
    train("softmax", tmp_path, epochs=1)
    assert re.search(r"480 train mentions discontinuous", caplog.text)


def test_perfect_scores_decode_to_the_gold_mentions():
    decoder = build("decoder", "discontinuous", {"max_width": 6}, labels=["Disease"], width=4)
    for frame, mentions in FRAMES.items():
        gold = [Span.over(words, "Disease") for words in mentions]
        features = decoder.prepare(Sentence(frame.split(), spans=gold))
        tables = [
            features[name][None, ..., None] == [0, 1] for name in ("classes", "outer", "linked")
        ]
        scores = [np.where(table, 0, -30.0) for table in tables]
        (decoded,) = decoder.decode(scores, np.ones((1, len(frame.split())), bool))
        assert sorted(decoded) == sorted(gold)


def test_with_no_likely_chain_it_takes_the_likeliest_that_has_a_gap():
    decoder = build("decoder", "discontinuous", {"max_width": 5}, labels=["X"], width=4)
    whole, outer = np.full((2, 1, 5, 5, 2), -30.0)
    outer[0, 0, 4, 1] = 0
    links = np.random.default_rng(0).uniform(0.05, 0.45, (1, 5, 5, 2))
    chains = [[0, *np.flatnonzero(keep) + 1, 4] for keep in product([0, 1], repeat=3)][:-1]
    scores = [np.prod(links[0, words[:-1], np.diff(words), 1]) for words in chains]
    ((span,),) = decoder.decode((whole, outer, np.log(links)), np.ones((1, 5), bool))
    assert (span.words, span.score) == (
        chains[np.argmax(scores)],
        pytest.approx(max(scores)),
    )


def test_wide_touching_and_twice_labelled_mentions_are_not_expressible():
    decoder = build("decoder", "discontinuous", {"max_width": 4}, labels=["X", "Y"], width=4)
    fine, wide = Span.over([0, 3], "X"), Span.over([0, 4], "X")
    touching = Span(1, 3, "X", 1.0, ((1, 2), (2, 3)))
    spans = [fine, fine._replace(label="Y"), wide, touching]
    assert decoder.expressible(spans) == [fine]


def test_only_whole_words_of_one_sentence_are_aligned():
    text, words = join_words([["a", "bb", "c"], ["d"]])
    parts = [((0, 1), (5, 6)), ((0, 1), (3, 4)), ((0, 1), (7, 8))]
    entities = [Entity(0, ends[1][1], "X", fragments=ends) for ends in parts]
    aligned = align(Document("", text, entities), words, gaps=True).spans
    assert list(map(list, aligned)) == [[Span.over([0, 2], "X")], []]


def test_fragments_keep_their_words_through_the_windows_of_a_long_sentence():
    gold = [Span.over([first, first + 3], "X") for first in (0, 446, 510, 900)]
    cut = windows.cut(Sentence(["word"] * 1000, spans=gold))
    assert windows.join([window.spans for window in cut]) == gold
