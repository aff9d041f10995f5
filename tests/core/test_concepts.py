"""A mention's concepts and attributes, and how they are shown."""

from nerloom import Concept, Document, Entity
from nerloom.api import highlight
from nerloom.documents import terminal


def test_a_page_and_a_terminal_show_ids_and_names_as_text(monkeypatch):
    monkeypatch.setenv("NO_COLOR", "1")
    linked = Entity(0, 4, "D").linked_to([Concept("X:1", "<b>Gout\x1b"), Concept("X:2")])
    document = Document("1", "gout, flu", [linked, Entity(6, 9, "D")])
    assert terminal.highlight(document) == r"gout [D X:1 <b>Gout\x1b; X:2], flu [D]"
    assert ">X:1 &lt;b&gt;Gout\x1b; X:2</bdi>" in highlight(document)
    assert highlight(document).count("</bdi>") == 3
