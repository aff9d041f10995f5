import html
import re

import nerloom
from nerloom import Document, Entity
from nerloom.scoring.mistakes import mistakes

MARKUP = '<script>alert("x")</script>'
TEXT = "gout and breast cancer with aspirin in rats"
GOLD = Document("1", TEXT, [Entity(0, 4, "D"), Entity(9, 22, "D"), Entity(28, 35, "C")])
FOUND = Document("1", TEXT, [Entity(16, 22, "D"), Entity(28, 35, "D"), Entity(39, 43, "C")])


def test_each_mistake_has_one_kind():
    assert [
        (kind, [e.text for e in gold], [e.text for e in found])
        for kind, _, gold, found in mistakes([GOLD, GOLD], [FOUND, GOLD], strict=False)
    ] == [
        ("Misses", ["gout"], []),
        ("Wrong boundaries", ["breast cancer"], ["cancer"]),
        ("Wrong labels", ["aspirin"], ["aspirin"]),
        ("Spurious finds", [], ["rats"]),
    ]


def test_the_error_page_counts_and_shows_every_mistake(cli, tmp_path):
    nerloom.write([GOLD] * 3, "gold.jsonl")
    nerloom.write([FOUND, FOUND, GOLD], "found.jsonl")
    assert cli("score", "gold.jsonl", "found.jsonl", "--errors", "page.html").status == 0
    page = (tmp_path / "page.html").read_text()
    assert re.findall(r"<h2.*: (\d+)</h2>", page) == ["2"] * 4
    assert page.count('class="case"') == 8
    assert "2</td><td>breast cancer (D)</td><td>cancer (D)" in page


def test_nested_crossing_and_broken_mentions_leave_the_text_whole():
    entities = [Entity(0, 15, "A"), Entity(9, 22, "B"), Entity(9, 15, "C"), Entity(40, 99, "D")]
    entities += [Entity(0, 35, "E", fragments=((0, 4), (28, 35)))]
    page = Document("", TEXT, entities)._repr_html_()
    assert re.sub("<bdi.*?</bdi>|<.*?>", "", page) == TEXT
    assert re.findall(r">(\w)</bdi>", page) == ["E", "C", "A", "B", "E", "D"]


def test_markup_stays_text_everywhere(cli, model_folder, model, tmp_path):
    entities = [Entity(0, len(MARKUP), MARKUP), Entity(1, 7, "Disease")]
    document = Document(MARKUP, MARKUP, entities)
    nerloom.write([document], "a.jsonl")
    cli("convert", "a.jsonl", "-o", "entities.html")
    cli("evaluate", model_folder, "a.jsonl", "--errors", "errors.html")
    shown = [document, model.tag([document]), nerloom.score([document], [document])]
    pages = [(tmp_path / name).read_text() for name in ("entities.html", "errors.html")]
    for page in pages + [result._repr_html_() for result in shown]:
        assert "<script>" not in page and "alert" in html.unescape(page)


def test_a_label_cannot_command_the_terminal(cli):
    nerloom.write([Document("1", "a", [Entity(0, 1, "[bold]\x1b[2J")])], "a.jsonl")
    for arguments in (["inspect", "a.jsonl"], ["score", "a.jsonl", "a.jsonl"]):
        assert "[bold]\\x1b[2J" in cli(*arguments).out
