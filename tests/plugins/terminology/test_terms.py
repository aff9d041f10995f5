import random
import shutil

import numpy as np
import pytest
from marisa_trie import Trie

import nerloom
from helpers import TINY_SPEC, build, found
from nerloom.api import Sentence
from nerloom.testing import check_component
from nerloom_terminology.index import store
from nerloom_terminology.terms import matcher as v
from nerloom_terminology.terms import phrases

DISEASES = "id,name\nD:1,heart failure\nD:2,acute heart failure\nD:3,gout\nD:4,failure to thrive"
DRUGS = "id,name\nC:1,aspirin\nC:2,heart drops\nC:3,5-HT"
TEXT = "Aspirin and heparin were given for gout."


@pytest.fixture
def options(file):
    files = {"Disease": file("diseases.csv", DISEASES), "Chemical": file("drugs.csv", DRUGS)}
    return {"sources": {label: str(path) for label, path in files.items()}}


def values_of(options, words, word_ids=None):
    """[pieces, values, groups]: Chemical, then Disease."""
    sentence = Sentence(words.split(), word_ids=word_ids or range(len(words.split())))
    mixer = build("mixer", "terms", options, width=4)
    [values] = mixer.collate([mixer.prepare(sentence)])["values"]
    return values.reshape(len(values), v.N_VALUES, 2) / v.ON


def train(options, out):
    mixers = [{"name": "terms", **options}]
    nerloom.train(TINY_SPEC, "sample", out=out, overrides={"mixers": mixers, "training.epochs": 5})
    return out


@pytest.mark.slow
def test_it_keeps_the_contract(options):
    check_component("mixer", "terms", options)


def test_each_word_learns_its_place_in_every_name(options):
    diseases = values_of(options, "Gout , Acute heart - failure to thrive")[..., 1]
    assert diseases[:, : v.SHARE].T.tolist() == [
        [1, 0, 0, 0, 0, 0, 0, 0],  # alone
        [0, 0, 1, 1, 0, 1, 0, 0],  # begins
        [0, 0, 0, 1, 1, 0, 1, 0],  # inside
        [0, 0, 0, 0, 0, 1, 0, 1],  # ends
        [1, 0, 1, 1, 1, 1, 0, 0],  # in the longest match from the left
    ]


def test_a_name_matches_whole_words_however_they_are_split(options):
    assert values_of(options, "5HT")[:, v.LONGEST, 0].tolist() == [1]
    assert values_of(options, "( 5 - HT )")[:, v.LONGEST, 0].tolist() == [0, 1, 1, 1, 0]
    assert values_of(options, "5 - HT2")[:, v.LONGEST, 0].tolist() == [0, 0, 0]


def test_no_name_reaches_into_the_next_sentence_of_a_batch(options):
    mixer = build("mixer", "terms", options, width=4)
    sentences = [["acute", "heart"], ["failure", "."], ["gout"]]
    features = [mixer.prepare(Sentence(words)) for words in sentences]
    values = mixer.collate(features)["values"].reshape(3, 2, v.N_VALUES, 2)
    assert not values[:, :, v.BEGINS : v.ENDS + 1].any()
    assert values[2, 0].any() and not values[2, 1].any()


def test_batches_that_are_collated_together_are_as_they_are_alone(options):
    mixer = build("mixer", "terms", options, width=4)
    sentences = [
        Sentence(["acute", "heart", "failure"], word_ids=[0, 1, 1, 2]),
        Sentence(["heart"], word_ids=[0]),
        Sentence(["failure", "to", "thrive", "gout"], word_ids=range(4)),
        Sentence(["aspirin"], word_ids=[0]),
    ]
    batches = [list(map(mixer.prepare, part)) for part in (sentences[:2], sentences[2:])]
    together = [arrays["values"].tolist() for arrays in mixer.collate_all(batches)]
    assert together == [mixer.collate(batch)["values"].tolist() for batch in batches]


@pytest.mark.parametrize("sizes", [(3, 7), (101, 10_007)])
def test_every_name_is_found_whatever_phrases_share_a_row_of_the_table(sizes, monkeypatch):
    monkeypatch.setattr(phrases, "FIRST_KEPT", sizes[0])
    monkeypatch.setattr(phrases, "MOST_KEPT", sizes[1])
    rng, words = random.Random(0), ["a ", "b ", "c ", "a b ", "d "]
    names = Trie("".join(rng.choices(words, k=rng.randint(1, 5))) for _ in range(60))
    finder = phrases.Phrases(names)
    for length in (5, 30, 300, 300):
        keys = [*rng.choices(words, k=length), v.GAP]
        expected = [
            (first, last, names[name])
            for first in range(length)
            for last in range(length - 1, first, -1)
            if (name := "".join(keys[first : last + 1])) in names
        ]
        hashes = np.array([hash(key) | 1 for key in keys])
        found = finder.names_in(np.array(keys, object), hashes, np.arange(length))
        assert list(zip(*found, strict=True)) == expected
    assert len(expected) > 50


def test_a_word_has_its_share_and_count_among_each_groups_names(options):
    heart, unknown = values_of(options, "hearts lungs")
    assert heart[v.SHARE] == pytest.approx([1 / 3, 2 / 3], abs=0.04)
    assert heart[v.COUNT] == pytest.approx(np.log1p([1, 2]) / np.log1p(10_000), abs=0.04)
    assert not unknown.any()


def test_it_offers_augmentation_the_names_that_read_as_running_text(file):
    names = "id\tname\nD:1\theart failure\nD:2\tFailure, Renal\nD:3\ta b c d e\nD:4\tgout"
    options = {"sources": {"Disease": str(file("diseases.tsv", names))}}
    known = build("mixer", "terms", options, width=4).known_names()
    assert known == {"Disease": ["heart failure", "gout"]}


def test_every_piece_has_its_words_values(options):
    assert values_of(options, "no gout", [0, 1, 1, 1])[:, v.ALONE, 1].tolist() == [0, 1, 1, 1]


@pytest.mark.slow
def test_a_model_and_its_export_need_neither_sources_nor_cache(options, tmp_path, monkeypatch):
    folder = train(options, tmp_path / "model")
    expected = found(nerloom.load(folder).tag(TEXT))
    for source in tmp_path.glob("*.csv"):
        source.unlink()
    monkeypatch.setenv("NERLOOM_CACHE", str(tmp_path / "empty"))
    nerloom.export(folder, tmp_path / "export")
    shutil.rmtree(folder)
    assert found(nerloom.load(tmp_path / "export").tag(TEXT)) == expected != []


@pytest.mark.slow
def test_a_model_refuses_another_index_than_its_own(options, tmp_path, file):
    folder = train(options, tmp_path / "model")
    [copy] = folder.rglob("*.index")
    other = store.compiled({"Disease": [file("other.csv", DRUGS)]})
    copy.write_bytes(other.file.bytes)
    with pytest.raises(nerloom.NerloomError, match="the terminology that the model was built with"):
        nerloom.load(folder)
    copy.unlink()
    with pytest.raises(nerloom.NerloomError, match="the terminology that the model was built with"):
        nerloom.load(folder)


@pytest.mark.slow
def test_a_model_of_the_bundled_terminology_can_do_without_its_copy(tmp_path):
    folder = train({}, tmp_path / "model")
    expected = nerloom.load(folder).tag(TEXT)
    [copy] = folder.rglob("*.index")
    copy.unlink()
    assert nerloom.load(folder).tag(TEXT) == expected


def test_kinds_tell_brands_and_cell_lines_and_their_letter_case():
    mixer = build("mixer", "terms", {"kinds": True}, width=1)
    kinds = mixer.matchers[0].index.kinds
    sentence = Sentence(["Lipitor", "HeLa", "hela", "MCF", "-", "7", "table"], word_ids=range(7))
    values = mixer.collate([mixer.prepare(sentence)])["values"][..., -4 * len(kinds) :]
    values = values.reshape(7, 4, -1) > 0
    assert values[0, 0, kinds.index("brand")]
    cell_line = values[:, :, kinds.index("cell line")].astype(int).tolist()
    assert cell_line[1:3] == [[1, 1, 0, 0], [1, 0, 0, 0]]
    assert [row[2:] for row in cell_line[3:]] == [[1, 1]] * 3 + [[0, 0]]
