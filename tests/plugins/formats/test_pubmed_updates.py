"""PubMed's baseline and update files, whose later records revise and delete earlier ones."""

import gzip
import io
import json
import re
import shlex
import shutil

import pandas
import pytest

from helpers import ROOT, read


def record(pmid, title, version=1):
    work = f"<Article><ArticleTitle>{title}</ArticleTitle></Article>"
    citation = f'<MedlineCitation><PMID Version="{version}">{pmid}</PMID>{work}</MedlineCitation>'
    return f"<PubmedArticle>{citation}</PubmedArticle>"


def deletion(pmid, version=1):
    return f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'


def xml(*records):
    return "<PubmedArticleSet>" + "\n".join(records) + "</PubmedArticleSet>"


def titles(output):
    return [(row["id"], row["text"]) for row in map(json.loads, output.splitlines())]


BASELINE = [record(1, "Gout"), record(2, "Flu"), record(3, "Acne"), record(4, "Asthma", version=2)]
UPDATE = [record(1, "Malaria"), record(4, "Croup"), record(5, "Mumps"), deletion(2), deletion(5)]
LATER = [record(5, "Measles"), record(3, "Psoriasis", version=10), record(3, "Eczema", version=9)]
LIVE = [("4", "Asthma"), ("1", "Malaria"), ("5", "Measles"), ("3", "Psoriasis")]


@pytest.fixture
def files(tmp_path):
    paths = [tmp_path / f"pubmed/pubmed25n{number:04}.xml.gz" for number in (1, 1275, 1276)]
    paths[0].parent.mkdir()
    for path, records in zip(paths, (BASELINE, UPDATE, LATER), strict=True):
        path.write_bytes(gzip.compress(xml(*records).encode()))
    return paths


def test_a_baseline_and_its_updates_give_each_live_article_once(files, caplog):
    assert [(d.id, d.text) for d in read(files[0].parent)] == LIVE
    assert "another record replaces or deletes: 6 left out" in caplog.text


def test_nlms_numbers_say_which_file_is_later(cli, files, file):
    note = file("note.txt", "Gout")
    found = titles(cli("convert", note, *reversed(files)).out)
    assert sorted(found) == sorted([*LIVE, ("note", "Gout")])


def test_one_file_or_a_pipe_gives_each_live_article_once(cli, file, monkeypatch):
    content = xml(*BASELINE, *UPDATE, *LATER)
    assert titles(cli("convert", file("a.xml", content)).out) == LIVE
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(content.encode())))
    assert titles(cli("convert", "-").out) == LIVE


def test_deleting_the_latest_version_leaves_the_one_before(file):
    records = [record(1, "Gout"), record(1, "Flu", version=2), deletion(1, version=2)]
    assert [d.text for d in read(file("a.xml", xml(*records)))] == ["Gout"]


def test_an_edited_update_file_is_read_anew(files):
    assert len(read(files[0].parent)) == 4
    files[2].write_bytes(gzip.compress(xml(deletion(1)).encode()))
    assert [d.text for d in read(files[0].parent)] == ["Acne", "Asthma"]


def test_no_article_is_in_both_train_and_test(cli, files, tmp_path):
    cli("split", files[0].parent, "--out", tmp_path / "data", "--dev", "0", "--test", "0.5")
    assert sorted((d.id, d.text) for d in read(tmp_path / "data")) == sorted(LIVE)


@pytest.mark.slow
def test_the_docs_recipes_count_each_live_article_once(cli, tmp_path):
    shutil.copytree(ROOT / "examples/pubmed", tmp_path, dirs_exist_ok=True)
    page = (ROOT / "docs/tutorials/pubmed.md").read_text("utf-8")
    for command in re.findall(r"```bash\n(.*?)\n```", page, re.S):
        assert cli(*shlex.split(command)[1:]).status == 0
    exec(re.search(r"```py\n(.*?)```", page, re.S)[1], names := {})
    for table in (pandas.read_parquet("live.parquet"), names["mentions"]):
        drugs = table[table.label == "Chemical"]
        assert list(zip(drugs.id, drugs.mention, strict=True)) == [
            ("2", "Doxorubicin"),
            ("1", "Heparin"),
            ("5", "Lithium"),
        ]
