"""`nerloom split`."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerloom
from helpers import read
from nerloom import Document, Entity
from nerloom.data.corpora import Corpus
from nerloom.data.splitting import split

NOTES = [
    Document(str(n), f"Note {n}", [Entity(0, 4, "Rare" if n < 3 else "Common")]) for n in range(100)
]


def ids(splits):
    return {name: [document.id for document in part] for name, part in splits.items()}


@pytest.mark.parametrize("seed", range(5))
def test_the_shares_are_met_and_a_rare_label_is_in_every_split(seed):
    splits = split(NOTES, dev=0.1, test=0.2, seed=seed)
    assert {name: len(part) for name, part in splits.items()} == {
        "train": 70,
        "dev": 10,
        "test": 20,
    }
    assert [sum(d.entities[0].label == "Rare" for d in part) for part in splits.values()] == [1] * 3


def test_the_seed_alone_decides():
    def chosen(documents, seed):
        return set(ids(split(documents, dev=0.1, test=0.1, seed=seed))["test"])

    assert chosen(NOTES, 1) == chosen(NOTES[::-1], 1) != chosen(NOTES, 2)


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from(["gout {}", "Gout  {}"]))))
def test_each_document_is_in_one_split_with_all_its_equals(texts):
    texts = [*texts, *((number, "gout {}") for number in range(3))]
    documents = [Document(str(i), form.format(n)) for i, (n, form) in enumerate(texts)]
    splits = split(documents, dev=0.1, test=0.1, seed=0)
    assert sorted(int(d.id) for part in splits.values() for d in part) == list(range(len(texts)))
    numbers = [{document.text[-1] for document in part} for part in splits.values()]
    assert all(numbers) and sum(map(len, numbers)) == len(set.union(*numbers))


@pytest.mark.slow
@pytest.mark.parametrize("format", ["jsonl", "brat", "pubtator", "conll", "doccano"])
def test_train_points_to_split_and_takes_its_folder(cli, tmp_path, format):
    nerloom.write(NOTES, tmp_path / "notes", format="brat")
    assert "nerloom split notes --out" in cli("train", "light", "--data", "notes", "--out", "m").err
    status, out, _ = cli("split", "notes", "--out", "data", "--to", format)
    assert status == 0 and out.split()[:7] == [
        "train",
        "dev",
        "test",
        "documents",
        "80",
        "10",
        "10",
    ]
    corpus = Corpus.find(tmp_path / "data")
    assert [len(corpus.read(name, nerloom.Reader())) for name in corpus.splits] == [80, 10, 10]


def test_only_its_own_splits_are_replaced_and_never_read(cli, file, tmp_path):
    nerloom.write(NOTES, tmp_path / "data/all.jsonl")
    assert cli("split", "data", "--out", "data").status == 0
    assert "--overwrite" in cli("split", "data", "--out", "data").err
    assert cli("split", "data", "--out", "data", "--test", 0, "--overwrite").status == 0
    sizes = {path.name: len(read(path)) for path in (tmp_path / "data").glob("*.jsonl")}
    assert sizes == {"all.jsonl": 100, "train.jsonl": 90, "dev.jsonl": 10}

    theirs = file("theirs/train.jsonl", "precious")
    assert cli("split", "data/all.jsonl", "--out", "theirs", "--overwrite").status == 2
    assert theirs.read_text() == "precious"


@pytest.mark.parametrize(
    ("flags", "message"), [((), "2 different texts cannot fill 3"), (("--dev", 10), "such as 0.1")]
)
def test_a_split_that_cannot_be_made_is_refused(cli, tmp_path, flags, message):
    nerloom.write(NOTES[:2] * 5, tmp_path / "a.jsonl")
    assert message in cli("split", "a.jsonl", "--out", "data", *flags).err
    assert not (tmp_path / "data").exists()


def notes(numbers):
    return [Document(str(n), f"Note {n}", [Entity(0, 4, f"Label{n % 7}")]) for n in numbers]


def homes(folder):
    splits = Corpus.find(folder).splits
    return {d.text: name for name, path in splits.items() for d in read(path)}


@pytest.mark.parametrize(
    "old", [["data"], ["data/train.jsonl", "data/dev.jsonl", "data/test.jsonl"]]
)
def test_splitting_a_folder_into_itself_keeps_its_documents(cli, tmp_path, old):
    nerloom.write(notes(range(10)), tmp_path / "first.jsonl")
    nerloom.write(notes(range(10, 13)), tmp_path / "new.jsonl")
    cli("split", "first.jsonl", "--out", "data")
    assert cli("split", *old, "new.jsonl", "--out", "data", "--overwrite").status == 0
    assert sorted(int(d.id) for d in read(tmp_path / "data")) == list(range(13))


def test_a_split_that_was_corrected_is_not_replaced_by_its_source(cli, tmp_path):
    nerloom.write(notes(range(10)), tmp_path / "data/all.jsonl")
    cli("split", "data", "--out", "data")
    test = tmp_path / "data/test.jsonl"
    test.write_text(test.read_text().replace("Label", "Corrected"))
    assert "other mentions" in cli("split", "data", "--out", "data", "--overwrite").err
    assert "Corrected" in test.read_text()


@pytest.mark.parametrize("format", ["jsonl", "conll", "brat"])
def test_old_documents_keep_their_split_when_more_are_added(cli, tmp_path, format):
    nerloom.write(notes(range(100)), tmp_path / "old.jsonl")
    nerloom.write(notes(range(100, 150)), tmp_path / "new.jsonl")
    cli("split", "old.jsonl", "--out", "data", "--to", format, "--seed", 3, "--test", 0.2)
    before = homes(tmp_path / "data")
    cli("split", "new.jsonl", "old.jsonl", "--out", "data", "--overwrite")
    after = homes(tmp_path / "data")
    assert before.items() <= after.items()
    assert [list(after.values()).count(name) for name in ("train", "dev", "test")] == [105, 15, 30]


def test_an_edited_text_keeps_its_split_and_another_seed_deals_anew(cli, tmp_path):
    source = tmp_path / "notes.jsonl"
    nerloom.write(notes(range(50)), source)
    cli("split", source, "--out", "data")
    before = homes(tmp_path / "data")
    source.write_text(source.read_text().replace('"Note 1', '"Note: 1'))
    cli("split", source, "--out", "data", "--overwrite")
    assert {
        text.replace(":", ""): name for text, name in homes(tmp_path / "data").items()
    } == before
    assert "change splits" in cli("split", source, "--out", "data", "--overwrite", "--seed", 1).err
    assert {
        text.replace(":", ""): name for text, name in homes(tmp_path / "data").items()
    } != before
