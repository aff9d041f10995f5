import pickle

import pytest

from nerloom.api import BatchMemo, Memo


@pytest.mark.parametrize("in_batches", [False, True])
def test_a_full_memo_forgets_only_the_words_that_are_out_of_use(in_batches):
    asked = []

    def work(word):
        asked.append(word)
        return word.upper()

    memo = BatchMemo(lambda words: map(work, words), 3) if in_batches else Memo(work, 3)
    for rare in "abcdefgha":
        words = ["the", rare, "the"]
        values = memo.of(words) if in_batches else [memo[word] for word in words]
        assert values == ["THE", rare.upper(), "THE"]
    assert asked == ["the", *"abcdefgha"]


def test_a_memo_travels_without_its_words():
    memo = Memo(str.upper)
    assert memo["a"] == "A"
    copy = pickle.loads(pickle.dumps(memo))
    assert not copy and copy["b"] == "B"
