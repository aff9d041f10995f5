"""How files spell a mention's concepts, and how they are shown."""

import pytest

from nerloom import Concept, Document, Entity
from nerloom.api import highlight
from nerloom.display import terminal


@pytest.mark.parametrize(
    ("spelt", "ids"),
    [
        ("D1|D2", ["D1", "D2"]),
        ("D1+D2", ["D1", "D2"]),
        ("7157,22059(Tax:10090); 3", ["7157", "22059", "3"]),
        ("-1|D2", ["D2"]),
        ("-", []),
        (7157, ["7157"]),
        ("p|SUB|V|600|E;c|DEL|17+1|", ["p|SUB|V|600|E", "c|DEL|17+1|"]),
    ],
)
def test_ids_are_read_as_corpora_spell_them(spelt, ids):
    concepts = Entity(0, 1, "X", extra={"concept": spelt}).concepts
    assert [concept.id for concept in concepts] == ids
    assert Entity(0, 1, "X").linked_to(concepts).concepts == concepts


def test_a_page_and_a_terminal_show_ids_and_names_as_text(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    linked = Entity(0, 4, "D").linked_to([Concept("X:1", "<b>Gout\x1b"), Concept("X:2")])
    document = Document("1", "gout, flu", [linked, Entity(6, 9, "D")])
    assert terminal.highlight(document) == r"gout [D X:1 <b>Gout\x1b; X:2], flu [D]"
    assert ">X:1 &lt;b&gt;Gout\x1b; X:2</bdi>" in highlight(document)
    assert highlight(document).count("</bdi>") == 3
