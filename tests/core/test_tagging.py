import json
import shutil
import sys
from itertools import count, islice

import pytest
from hypothesis import given
from hypothesis import strategies as st

import nerloom
from helpers import TINY_SPEC, found, named
from nerloom import Document, Entity, NerloomError

TEXT = "The patient was given cisplatin for breast cancer."
MENTIONS = [("cisplatin", "Chemical"), ("breast cancer", "Disease")]


def test_tag_prints_offsets_labels_and_scores(cli, model_folder):
    record = json.loads(cli("tag", model_folder, "--text", TEXT).out)
    score = pytest.approx(0.75, abs=0.25)
    first = {"start": 22, "end": 31, "label": "Chemical", "text": "cisplatin", "score": score}
    assert (record["id"], record["text"], record["entities"][0]) == ("1", TEXT, first)


def test_empty_and_one_word_texts_sit_in_a_batch(model):
    empty, spaces, word, whole = model.tag(["", "  \n", "the", TEXT])
    assert (found(empty, spaces, word), named(whole)) == ([], MENTIONS)
    assert model.tag([]) == []


def test_invisible_characters_shift_no_offset(tmp_path):
    document = Document("", "\u26a0\ufe0f \u200cno codeine", [Entity(7, 14, "Chemical")])
    model = nerloom.train(TINY_SPEC, train=[document] * 320, out=tmp_path)
    assert found(model.tag(document.text)) == [(7, 14, "Chemical")]


@given(before=st.text(st.characters(exclude_categories=())), after=st.text())
def test_offsets_select_the_mention_in_any_text(model, before, after):
    tagged = model.tag(f"{before}\n\n{TEXT}\n\n{after}")
    assert (len(before) + 24, len(before) + 33, "Chemical") in found(tagged)
    assert all(entity.text == tagged.text[entity.start : entity.end] for entity in tagged.entities)


def test_a_long_neighbour_changes_nothing(model):
    beside = model.tag([TEXT, f"{TEXT} " * 300 + "and so " * 600])
    assert found(beside[0]) == found(model.tag(TEXT))
    assert named(beside[1])[:600] == MENTIONS * 300


def test_an_endless_stream_is_tagged_in_order(model):
    tagged = islice(model.stream(Document(f"d{n}", "the " * (n % 7)) for n in count()), 2500)
    assert [document.id for document in tagged] == [f"d{n}" for n in range(2500)]


def test_tagging_a_file_keeps_its_format_and_says_what_it_replaces(cli, file, model_folder):
    source = file("a.txt", f"7|t|{TEXT}\n7|a|\n7\t0\t3\tThe\tOld\n")
    _, out, err = cli("tag", model_folder, source, "--to", "pubtator")
    rows = ["7\t22\t31\tcisplatin\tChemical", "7\t36\t49\tbreast cancer\tDisease", ""]
    assert out.splitlines()[2:5] == rows
    assert "not the input's 1" in err


def test_a_terminal_gets_colour_and_no_commands_from_the_text(cli, model_folder, monkeypatch):
    monkeypatch.setattr(type(sys.stdout), "isatty", lambda _: True, raising=False)
    monkeypatch.delenv("NO_COLOR", raising=False)
    text = f"{TEXT}\n\n[bold]\x1b]0;title\x07"
    out = cli("tag", model_folder, "--text", text).out
    assert "mcisplatin [Chemical]\x1b[0m" in out
    assert "bold" in out and "\x1b]" not in out and "\x07" not in out
    assert "\x1b" not in cli("tag", model_folder, "--text", text, "--to", "conll").out


def test_a_mention_inside_a_word_is_shown_and_stays_in_recall(cli, file, model_folder):
    gold = {"text": f"{TEXT}\n\nGly12Asp", "entities": [[22, 31, "Chemical"], [52, 55, "Chemical"]]}
    _, out, err = cli("evaluate", model_folder, file("a.jsonl", json.dumps(gold)), "--json")
    assert "1 gold mention starting or ending inside a word, such as 'Gly'" in err
    assert json.loads(out)["recall"] == 0.5


def test_an_unknown_gold_label_names_the_cure(cli, file, model_folder):
    path = file("a.conll", "gout\tB-Illness\n")
    status, _, err = cli("evaluate", model_folder, path)
    assert status == 2 and "--labels Illness=NEW" in err
    assert cli("evaluate", model_folder, path, "--labels", "Illness=Disease").status == 0


def test_a_model_folder_holds_no_pickle_and_says_how_it_was_made(model_folder, model):
    endings = {path.suffix for path in model_folder.rglob("*") if path.is_file()}
    assert endings == {".json", ".jsonl", ".safetensors"}
    assert model.evaluate("sample").as_dict() == model.training["test"]["sample"]
    assert set(model.training["data_sha256"]["sample"]) == {"train", "dev", "test"}


@pytest.mark.parametrize(
    ("name", "edit", "message"),
    [
        (
            "model.json",
            lambda old: old.replace(b'_version": 2', b'_version": 9'),
            "Upgrade nerloom",
        ),
        ("model.json", lambda old: old[:50], "damaged"),
        ("weights.safetensors", lambda old: old[:-50], "damaged"),
        (
            "model.json",
            lambda old: old.replace(b'"crf"', b'"fancy"').replace(
                b': "nerloom"', b': "nerloom-fancy"'
            ),
            "needs the decoder 'fancy'. Install it with: pip install nerloom-fancy",
        ),
    ],
)
def test_a_model_that_cannot_load_says_why(model_folder, tmp_path, name, edit, message):
    copy = shutil.copytree(model_folder, tmp_path / "copy")
    (copy / name).write_bytes(edit((copy / name).read_bytes()))
    with pytest.raises(NerloomError, match=message):
        nerloom.load(copy)


def test_spacy_gets_ents_and_spans(model_folder):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("nerloom", config={"model": str(model_folder)})
    for doc in [nlp(TEXT), *nlp.pipe([TEXT, TEXT])]:
        assert [(span.text, span.label_) for span in doc.ents] == MENTIONS
        assert doc.spans["nerloom"].attrs["offsets"] == [[22, 31], [36, 49]]
    assert not nlp("").ents


@pytest.mark.parametrize(("overwrite", "label"), [(False, "ORG"), (True, "Chemical")])
def test_spacys_earlier_ents_stay_unless_overwritten(model_folder, overwrite, label):
    import spacy

    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "cisplatin"}])
    nlp.add_pipe("nerloom", config={"model": str(model_folder), "overwrite_ents": overwrite})
    assert [span.label_ for span in nlp(TEXT).ents] == [label, "Disease"]
