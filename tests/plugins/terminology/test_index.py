import pytest
from hypothesis import given
from hypothesis import strategies as st

from nerloom import NerloomError
from nerloom_terminology.index import compiling, store
from nerloom_terminology.index.compiling import compile_index
from nerloom_terminology.index.container import ROWS_IN_BLOCK, VERSION, Rows, pack_rows
from nerloom_terminology.index.entry import Entry, NameType
from nerloom_terminology.index.keys import Case, key_of
from nerloom_terminology.terms.matcher import Matcher

ENTRIES = [
    Entry("X:2", "Common cold", ["cold", "coryza"], "Disease", "disease"),
    Entry("X:1", "Cold", [], "Disease", "disease"),
    Entry("Y:1", "Cold\tcream", ["cold"], "Chemical", "chemical"),
    Entry(None, "nose", group="anatomy"),
]


@pytest.fixture
def path(tmp_path):
    compile_index(ENTRIES, tmp_path / "a.index")
    return tmp_path / "a.index"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("IL-1β", "il 1 beta"),
        ("Ménière", "MENIERE"),
        ("SEIZURES", "seizure"),
        ("neuropathies", "neuropathy"),
        ("copper sulphate", "copper sulfate"),
        ("anaemia, oedema, tumours", "anemia edema tumor"),
        ("H₂O", "h2o"),
    ],
)
def test_spellings_of_one_name_have_one_key(one, other):
    assert key_of(one) == key_of(other)


@pytest.mark.parametrize(("one", "other"), [("KRAS", "KRA"), ("IL-1 2", "IL-12"), ("рак", "ток")])
def test_other_names_have_other_keys(one, other):
    assert key_of(one) != key_of(other)


@given(st.lists(st.text("aS1-é \u0301βΣsies²")))
def test_the_key_of_a_text_joins_the_keys_of_its_words(words):
    assert key_of(" ".join(words)) == "".join(map(key_of, words))


def test_a_name_gives_the_concepts_of_its_label_the_closest_first(path):
    index = store.opened(path)
    assert [(s.record.id, s.record.name, s.type) for s in index.senses("cold ", "Disease")] == [
        ("X:1", "Cold", NameType.PREFERRED),
        ("X:2", "Common cold", NameType.SYNONYM),
    ]
    assert [sense.record.name for sense in index.senses("cold ", "Chemical")] == ["Cold cream"]
    assert index.senses("nose ", "Disease") == index.senses("gout ", "Disease") == []
    records = [index.record_of(id, "Disease") for id in ("A:1", "X:2", "X:3", "Y:1")]
    assert [record and record.name for record in records] == [None, "Common cold", None, None]


def test_a_name_keeps_its_kinds_with_their_letter_case(tmp_path):
    entries = [Entry("G:1", "MET", ["Met"], "Gene", kind="gene"), Entry(None, "met", kind="word")]
    compile_index([*entries, *ENTRIES], tmp_path / "a.index")
    index = store.opened(tmp_path / "a.index")
    cases = index.kind_sets[index.group_set_of_name[index.names["met "]]]
    assert cases.tolist() == [1 << Case.CAPITALS | 1 << Case.TITLE, 1 << Case.LOWER]
    assert (index.kinds_of("met "), index.kinds_of("cold ")) == (["gene", "word"], [])


def test_rows_are_read_back_across_blocks():
    lines = [f"β{n}" * (n % 3) for n in range(700)]
    rows = Rows(memoryview(pack_rows(lines)), ROWS_IN_BLOCK[VERSION])
    assert [rows[n] for n in range(len(rows))] == lines


def test_other_ids_change_the_checksum_and_other_names_the_vocabulary(path, tmp_path):
    def digests(entries):
        compile_index(entries, tmp_path / "b.index")
        index = store.opened(tmp_path / "b.index")
        return index.vocabulary == store.opened(path).vocabulary, index.checksum == store.opened(
            path
        ).checksum

    assert digests(ENTRIES) == (True, True)
    assert digests([ENTRIES[0]._replace(id="X:3"), *ENTRIES[1:]]) == (True, False)
    assert digests([ENTRIES[0]._replace(name="flu"), *ENTRIES[1:]]) == (False, False)


@pytest.mark.parametrize(
    "damage",
    [
        lambda whole: b"",
        lambda whole: whole[:30],
        lambda whole: whole[:-1],
        lambda whole: whole[:900] + bytes([whole[900] ^ 1]) + whole[901:],
        lambda whole: whole.replace(b"\n", b"\r\n"),
    ],
)
def test_a_damaged_index_is_refused(path, damage):
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(NerloomError, match=r"a\.index: .*Compile it again"):
        store.opened(path)


def test_sources_are_compiled_once_for_each_content(file, monkeypatch):
    first = store.compiled({"Drug": [file("a.csv", "id,name\nA:1,once")]})
    edited = store.compiled({"Drug": [file("a.csv", "id,name\nA:2,once")]})
    monkeypatch.setattr(compiling, "compile_index", None)
    moved = store.compiled({"Drug": [file("b.csv", "id,name\nA:1,once")]})
    ids = [index.senses("once ", "Drug")[0].record.id for index in (first, edited, moved)]
    assert ids == ["A:1", "A:2", "A:1"]


def test_the_mixer_does_not_see_names_that_are_in_no_group(path, tmp_path):
    compile_index([*ENTRIES, Entry("Z:1", "a common", label="Disease")], tmp_path / "b.index")
    before, after = store.opened(path), store.opened(tmp_path / "b.index")
    words = ["a", "common", "cold"]
    assert after.senses("a common ", "Disease")[0].record.id == "Z:1"
    assert after.vocabulary == before.vocabulary
    assert (
        Matcher(after, False).values(words).tolist()
        == Matcher(before, False).values(words).tolist()
    )


def test_the_bundled_index_is_small_and_has_the_names_that_models_were_trained_on():
    assert store.BUNDLED.stat().st_size < 30_000_000
    assert store.bundled().vocabulary.startswith("ea487a2c955012fd")
