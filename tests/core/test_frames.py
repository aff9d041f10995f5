"""pandas in, with the rows' own ids."""

import pandas
import pytest

import nerloom

DRUG, DISEASE = "The patient was given cisplatin.", "The patient had renal failure."


def mentions(documents):
    frame = nerloom.to_dataframe(documents)
    return list(zip(frame.id, frame.mention, strict=True))


@pytest.mark.parametrize(
    "tag",
    [
        lambda model, series: model.tag(series),
        lambda model, series: model.stream(series.astype("string")),
        lambda model, series: series.apply(model.tag),
        lambda model, series: model.tag(series.to_frame("Text")),
    ],
)
@pytest.mark.parametrize("gap", [None, float("nan"), pandas.NA])
def test_rows_keep_their_index_and_a_gap_is_counted(model, tag, gap, caplog):
    series = pandas.Series([DRUG, gap, DISEASE], ["r7", "r8", "r9"], dtype=object)
    assert mentions(tag(model, series)) == [("r7", "cisplatin"), ("r9", "renal failure")]
    assert "passed over 1 " in caplog.text


@pytest.mark.parametrize(
    ("shape", "ids"),
    [
        (lambda frame: frame, ["31", "row 1"]),
        (lambda frame: frame.set_index("site"), ["a", "b"]),
        (lambda frame: frame.drop(columns="PMID")[::-1], ["1", "0"]),
        (lambda frame: frame.fillna(32).set_index(["site", "PMID"]), ["a/31", "b/32"]),
    ],
)
def test_a_column_of_ids_counts_unless_the_index_is_one(model, shape, ids):
    frame = pandas.DataFrame({"PMID": [31, None], "site": ["a", "b"], "text": [DRUG, DISEASE]})
    assert [document.id for document in model.tag(shape(frame))] == ids


def test_a_title_and_an_abstract_are_sections_and_other_columns_come_back(model, tmp_path):
    days = pandas.to_datetime(["2020-01-02", None])
    frame = pandas.DataFrame({"title": DRUG, "abstract": [DISEASE, None], "age": 61, "day": days})
    table = nerloom.to_dataframe(tagged := model.tag(frame))
    assert table[["id", "section_type", "age"]].to_numpy().tolist() == [
        ["0", "title", 61],
        ["0", "abstract", 61],
        ["1", "title", 61],
    ]
    nerloom.write(tagged, tmp_path / "out.jsonl")
    assert "2020-01-02" in (tmp_path / "out.jsonl").read_text()


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"words said": [DRUG]}, r"frame\.rename"), ({"text": [DRUG, 3]}, "row 1: 3 under 'text'")],
)
def test_a_frame_without_texts_says_what_it_has(model, columns, message):
    with pytest.raises(nerloom.NerloomError, match=message):
        model.tag(pandas.DataFrame(columns))


def test_repeated_ids_and_untagged_prose_are_reported(model, caplog):
    model.tag(pandas.DataFrame({"text": DRUG, "comment": DISEASE}, index=["a", "a"]))
    assert "1 of 2 rows have the id of an earlier row" in caplog.text
    assert "'comment' are kept, but not tagged" in caplog.text
