import pickle
import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import build
from nerloom.api import Document, Sentence
from nerloom.documents.sentence import sentences_of
from nerloom_parsers import RulesOptions
from nerloom_parsers.rules import Rules
from nerloom_parsers.words import _BEYOND_PLAIN, WORDS, word_edges


def sentences(text, name="rules", **options):
    rows = build("segmenter", name, options).segment(text)
    return [text[words[0][0] : words[-1][1]] for words in rows]


@pytest.mark.parametrize(
    "first",
    [
        "We grew E. coli overnight.",
        "Smith et al. found the same.",
        "It was given i.v. for a week.",
        "The dose is in Fig. 2 below.",
        "Each rat had 0.5 mg daily.",
        "A line that was\nwrapped goes on.",
        "We grew Xanthomonas oryzae pv. oryzae and Bacillus sp. strain 7.",
        "It feeds Ae. aegypti on wheat cv. Apache.",
        "They lacked vitamin D.",
        "It was named by John F. Smith with S. Typhimurium.",
    ],
)
def test_abbreviations_and_decimals_end_no_sentence(first):
    assert sentences(f"{first} Then it ended.") == [first, "Then it ended."]


def test_blank_lines_and_breaks_beside_long_lines_end_sentences():
    paragraph = "Rats were fed" + " and fed" * 30 + "."
    assert sentences("Methods\r\n\r\nRats were fed") == ["Methods", "Rats were fed"]
    assert sentences(f"Methods\n{paragraph}") == ["Methods", paragraph]
    assert sentences("He had\ngout.", line_breaks=True) == ["He had", "gout."]


@pytest.mark.parametrize("name", ["vitamin D", "hepatitis B", "cyclosporin A", "protein kinase C"])
def test_a_letter_that_ends_a_name_is_no_initial(name):
    assert sentences(f"It was {name}. Rickets followed.") == [
        f"It was {name}.",
        "Rickets followed.",
    ]


@pytest.mark.parametrize("bullet", ["", "- ", "\u2022 ", "  * ", "1) "])
@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "items",
    [
        ["asthma", "hypertension", "pneumonia"],
        ["chronic obstructive pulmonary disease", "type 2 diabetes mellitus", "gout"],
    ],
)
def test_each_line_of_a_list_is_a_sentence(bullet, end, items):
    lines = [bullet + item for item in items]
    assert sentences(end.join(lines) + end) == [line.strip() for line in lines]


def test_a_list_may_stand_in_prose_and_its_items_may_wrap():
    parts = ["History:", "asthma", "gout", "She takes nothing.", "- renal\n  failure", "- flu"]
    assert sentences("\n".join(parts)) == parts


@pytest.mark.parametrize("width", [30, 40, 72, 120])
def test_wrapped_prose_has_the_sentences_of_unwrapped_prose(width):
    parts = [
        "Ten patients with chronic obstructive pulmonary disease took hydrochlorothiazide daily.",
        "Two had acute renal failure, and one had Stevens Johnson syndrome.",
    ] * 3
    wrapped = textwrap.fill(" ".join(parts), width)
    assert [sentence.replace("\n", " ") for sentence in sentences(wrapped)] == parts


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Hyper\xadten\xadsion", ["Hypertension"]),
        ("hyper\u200btension", ["hypertension"]),
        ("hyper-\ntension", ["hypertension"]),
        ("hyper- \r\n  ten\xad\nsion", ["hypertension"]),
        ("lithium-\ninduced", ["lithium", "-", "induced"]),
        ("IL-\nbeta", ["IL", "-", "beta"]),
        ("Stevens-\nJohnson", ["Stevens", "-", "Johnson"]),
    ],
)
def test_a_word_that_typesetting_broke_is_read_whole(text, expected):
    words = build("segmenter", "rules").segment(text)
    (sentence,) = sentences_of(Document("", text, words=words))
    assert sentence.words == expected


def test_a_text_of_many_blocks_is_split_as_a_short_one_is():
    assert sentences("We grew E. coli overnight. " * 2000) == ["We grew E. coli overnight."] * 2000


@pytest.mark.parametrize(
    "training_words",
    [
        ["IL", "-", "2", ",", "at", "0", ".", "5", "mg"],
        ["IL-2", ",", "at", "0.5", "mg"],
        ["IL-2,", "at", "0.5", "mg"],
    ],
)
def test_words_are_split_as_the_training_data_was(training_words):
    fitted, text = Rules.fit(RulesOptions(), [Sentence(training_words)]), "IL-2, at 0.5 mg"
    (words,) = build("segmenter", "rules", fitted=fitted).segment(text)
    assert [text[start:end] for start, end in words] == training_words


def test_spacy_keeps_the_offsets_of_german_contractions():
    rows = build("segmenter", "spacy", {"model": "blank:de"}).segment("Schmerz im Knie")
    assert rows == [[(0, 7), (8, 10), (11, 15)]]


def test_spacy_takes_a_text_beyond_its_own_limit():
    sentence = "Der Schmerz " + "x" * 200 + " blieb."
    assert sentences(f"{sentence} " * 5000, "spacy", model="blank:de") == [sentence] * 5000


@pytest.fixture(scope="module", params=["rules", "spacy"])
def segmenter(request):
    return build("segmenter", request.param)


@given(text=st.text(st.characters(exclude_categories=()) | st.sampled_from(". \n\rA")))
def test_the_words_are_all_of_any_text_but_its_spaces(segmenter, text):
    words = [text[start:end] for row in segmenter.segment(text) for start, end in row]
    assert "".join("".join(words).split()) == "".join(text.split())


def test_a_sentences_offsets_serve_as_a_list_of_pairs():
    (words,) = build("segmenter", "rules").segment("IL-2 rose.")
    listed = [(0, 2), (2, 3), (3, 4), (5, 9), (9, 10)]
    assert words == listed and listed == words and words != listed[1:]
    assert (words[-1], words[1:3], len(words)) == ((9, 10), listed[1:3], 5)
    assert repr(words) == repr(listed)
    assert pickle.loads(pickle.dumps(words)) == listed


def test_the_quick_way_for_plain_text_gives_the_words_of_the_full_pattern():
    plain = [c for c in map(chr, range(0x3000)) if not _BEYOND_PLAIN.match(c)]
    text = "".join(f"a{character}1 " for character in plain)
    expected = [word.span() for word in WORDS["symbols"].finditer(text)]
    assert list(zip(*word_edges(text, "symbols"), strict=True)) == expected
