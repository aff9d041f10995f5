import pytest

import nerloom
from helpers import found, named, read, words
from nerloom import NerloomError


def test_hash_tokens_are_words_and_comments_are_not(file):
    (document,) = read(file("a.conll", "# sent_id = 1\n#flu\tB-Disease\n#\tO\n"))
    assert words(document) == [["#flu", "#"]]
    assert (document.id, document.details["conll"]["comments"]) == ("1", [[0, "# sent_id = 1"]])


@pytest.mark.parametrize(
    ("marker", "row"),
    [("-DOCSTART-\tO", "{}\tB-X"), ("-DOCSTART- -X- -X- O", "{} NN B-NP B-X")],
)
def test_markers_split_documents_and_are_not_words(file, marker, row):
    lines = [marker, row.format("a"), row.format("b"), marker, row.format("c")]
    documents = read(file("a.txt", "\n\n".join(lines)))
    assert list(map(words, documents)) == [[["a"], ["b"]], [["c"]]]
    assert named(*documents) == [("a", "X"), ("b", "X"), ("c", "X")]


@pytest.mark.parametrize(
    "content",
    [
        "flu\tB-Disease\r\n\r\ngout\tB-Disease",
        "flu\tB-Disease\n\t\ngout\tB-Disease\n",
        "\ufeffflu\tB-Disease\n\ngout\tB-Disease\n",
        "flu\tB-Disease\r\rgout\tB-Disease\r",
    ],
)
def test_line_ends_and_marks_change_nothing(file, content):
    documents = read(file("a.tsv", content))
    assert list(map(words, documents)) == [[["flu"]], [["gout"]]]
    assert named(*documents) == [("flu", "Disease"), ("gout", "Disease")]


@pytest.mark.parametrize(
    "row", ["{word}\t{tag}", "{word}  {tag}", "{n}\t{word}\t{tag}", "{word}\t{tag}\tNN"]
)
def test_columns_are_read_alike(file, row):
    given = [('"', "O"), ("NA", "B-X"), ("null", "I-X"), ("text", "O")]
    lines = [row.format(n=n, word=word, tag=tag) for n, (word, tag) in enumerate(given, 1)]
    (document,) = read(file("a.tsv", "\n".join(lines)))
    assert (document.text, named(document)) == ('" NA null text', [("NA null", "X")])


def test_two_columns_of_tags_name_the_option_that_settles_it(file):
    path = file("a.conll", "gout\tB-X\tB-Y\nhurts\tO\tO\n")
    with pytest.raises(NerloomError, match=r"columns 2 and 3 .* --option tag_column=N"):
        read(path)
    assert named(*read(path, options={"tag_column": 3})) == [("gout", "Y")]


def test_a_no_break_space_stays_inside_its_word(file):
    (document,) = read(file("a.tsv", "5\xa0mg\tB-Dose\n"))
    assert words(document) == [["5\xa0mg"]]


@pytest.mark.parametrize(
    ("tags", "label"),
    [
        ("B I O B", "Entity"),
        ("I-Gene I-Gene O I-Gene", "Gene"),
        ("B-Gene E-Gene O S-Gene", "Gene"),
        ("B-Gene L-Gene O U-Gene", "Gene"),
        ("Gene Gene O Gene", "Gene"),
        ("B-gene-family I-gene-family O B-gene-family", "gene-family"),
    ],
)
def test_every_scheme_gives_the_same_spans(file, tags, label):
    lines = [f"{word}\t{tag}\n" for word, tag in zip("abcd", tags.split(), strict=True)]
    assert found(*read(file("a.conll", "".join(lines)))) == [(0, 3, label), (6, 7, label)]


def test_a_malformed_line_is_reported_or_skipped_and_counted(file, caplog):
    path = file("a.conll", "a\tO\nb\tB-X\nbroken\nc\tO\n")
    with pytest.raises(NerloomError, match=r"a\.conll:3: expected 2 columns.*--skip-invalid"):
        read(path)
    assert read(path, skip_invalid=True)[0].text == "a b c"
    assert "skipped 1 invalid record" in caplog.text


def test_other_columns_markers_and_comments_survive(file, tmp_path):
    content = "-DOCSTART- -X- O\n\n# note\ngout\tNN\tB-X\nhurts\tVB\tO\n\nYes\tUH\tO\n\n"
    assert nerloom.write(read(file("a.conll", content)), tmp_path / "b.conll") == {}
    assert (tmp_path / "b.conll").read_text() == content


CONLLU = """\
# newdoc id = knee
1	Schmerz	Schmerz	NOUN	_	_	0	root	_	name=B-Disease
2-3	im	_	_	_	_	_	_	_	_
2	in	in	ADP	_	_	4	case	_	_
3	dem	der	DET	_	_	4	det	_	_
4	Knie	Knie	NOUN	_	_	1	nmod	_	SpaceAfter=No|name=B-Anatomy
5	.	.	PUNCT	_	_	1	punct	_	_

"""


@pytest.mark.parametrize("name", ["a.conllu", "a.txt"])
def test_conllu_has_tags_in_misc_and_offsets_in_the_text_as_written(file, name):
    (document,) = read(file(name, CONLLU))
    assert (document.id, document.text) == ("knee", "Schmerz im Knie.")
    assert found(document) == [(0, 7, "Disease"), (11, 15, "Anatomy")]


def test_conllu_keeps_its_parse_when_the_mentions_change(file, tmp_path):
    (document,) = read(file("a.conllu", CONLLU))
    del document.entities[0]
    nerloom.write([document], tmp_path / "b.conllu")
    assert (tmp_path / "b.conllu").read_text() == CONLLU.replace("name=B-Disease", "name=O")


@pytest.mark.parametrize("marker", ["-DOCSTART-\tO ", "-DOCSTART-\tO\t"])
def test_spaces_after_a_marker_change_nothing(file, marker):
    body = "\n\nflu\tB-D\n\ngout\tB-D\n"
    assert read(file("a.conll", marker + body)) == read(file("a.conll", "-DOCSTART-\tO" + body))


def test_a_heading_names_the_column_of_words(file):
    (document,) = read(file("a.csv", "doc,word,tag\nd1,Gout,B-D\n"))
    assert (document.id, named(document)) == ("d1", [("Gout", "D")])


@pytest.mark.parametrize(
    "content",
    [
        "sentence_id,words,labels\n0,Has,O\n0,gout,B-D\n1,Flu,B-D\n1,too,O\n",
        "sentence_id,words,labels\n0,Has,O\n,,\n0,gout,B-D\n\n1,Flu,B-D\n1,too,O\n",
        "Sentence #,Word,POS,Tag\nSentence: 1,Has,VBZ,O\n,gout,NN,B-D\n"
        "Sentence: 2,Flu,NN,B-D\n,too,RB,O\n",
    ],
)
def test_a_column_of_sentences_splits_them(file, content):
    documents = read(file("a.csv", content))
    assert [row for d in documents for row in words(d)] == [["Has", "gout"], ["Flu", "too"]]
    assert named(*documents) == [("gout", "D"), ("Flu", "D")]


def test_new_conllu_gives_each_sentence_an_id(cli, file):
    import conllu

    out = cli("convert", file("my note.txt", "Has gout. Took aspirin."), "--to", "conllu").out
    assert [s.metadata["sent_id"] for s in conllu.parse(out)] == ["my_note-1", "my_note-2"]


@pytest.mark.parametrize("n_outside", [1, 4, 40])
def test_universal_ners_column_of_annotators_is_no_column_of_tags(file, n_outside):
    rows = ["Leeds\tB-LOC\t-\tmaria", *["rain\tO\t-\t-"] * n_outside]
    lines = ["# sent_id = s1", *(f"{number}\t{row}" for number, row in enumerate(rows, 1))]
    assert named(*read(file("a.iob2", "\n".join(lines)))) == [("Leeds", "LOC")]
