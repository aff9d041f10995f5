"""A tag means the same, or is refused, in every format that has tags."""

import json

import pytest

from helpers import named, read
from nerloom import NerloomError

WORDS = ["She", "has", "breast", "cancer", "now"]


@pytest.fixture(params=["conll", "conllu", "jsonl"])
def tagged(request, file):
    def write(tags):
        pairs = list(zip(WORDS, tags, strict=True))
        lines = {
            "conll": [f"{word}\t{tag}" for word, tag in pairs],
            "conllu": [
                "\t".join([str(number), word, *"_" * 7, f"name={tag}"])
                for number, (word, tag) in enumerate(pairs, 1)
            ],
            "jsonl": [json.dumps({"tokens": WORDS, "tags": tags})],
        }[request.param]
        return file(f"a.{request.param}", "\n".join(lines) + "\n")

    return write


@pytest.mark.parametrize(
    "tags", ["- - B-flu I-flu -", "O O flu-B flu-I O", "o o b-flu i-flu o", "_ _ B_flu I_flu _"]
)
def test_another_spelling_is_read_for_what_it_means(tagged, tags):
    assert named(*read(tagged(tags.split()))) == [("breast cancer", "flu")]


def test_padding_never_becomes_a_label(tagged):
    with pytest.raises(NerloomError, match="'<PAD>' is a model's padding"):
        read(tagged(["O", "O", "B-D", "I-D", "<PAD>"]))


def test_numbers_need_their_names(tagged):
    path = tagged(list("00120"))
    with pytest.raises(NerloomError, match="has no name: give --option 'tags=") as refusal:
        read(path)
    assert "--skip-invalid" not in str(refusal.value)
    assert named(*read(path, options={"tags": ["O", "B-D", "I-D"]})) == [("breast cancer", "D")]
