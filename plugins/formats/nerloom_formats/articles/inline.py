"""The markup inside a paragraph of PubMed XML or JATS: superscripts, citations and formulas."""

import re
from xml.etree.ElementTree import Element

from nerloom.api import Source, superscript
from nerloom_formats.articles.formulas import DOWN, UP, from_mathml, from_tex, local_name, raised
from nerloom_formats.xml_records import one_line

# These stand around the mark of a citation or a footnote, until the paragraph is whole.
_OPEN, _CLOSE = "\x03", "\x04"
_MARK = f"{_OPEN}[^{_CLOSE}]*{_CLOSE}"
_BETWEEN = rf"(?:[ ,;\u2013\u2212-]|{UP}[ ,\u2013\u2212-]*{DOWN}){{0,5}}"
_MARKS = re.compile(rf"(\[ ?)?({_MARK}(?:{_BETWEEN}{_MARK}){{0,9}})(?(1) ?\])")
_SCRIPT = re.compile(f"{UP}([^{UP}{DOWN}]*){DOWN}")
_PLACEHOLDERS = dict.fromkeys(map(ord, (UP, DOWN, _OPEN, _CLOSE)))

_NOTES = ("bibr", "ref", "fn", "table-fn", "author-notes", "aff", "corresp", "")
_LABEL = re.compile(
    r"\[[^][]{1,30}\]|\(?(?:(?:\d{1,3}+[a-z]?|[a-z]|[^\w\s[\]]+)\b[ ,]*+|[^\w[\]])++"
)
_FORMULAS = ("inline-formula", "disp-formula", "DispFormula", "alternatives", "math", "tex-math")


def text_of(element: Element | None, source: Source) -> str:
    """The running text of an element that holds no blocks."""
    if element is None:
        return ""
    return finished(_content(element, source)) if len(element) else one_line(element.text or "")


def special_text(element: Element, source: Source) -> str | None:
    """For `finished`, the text of an element that is more than its content; else None."""
    tag = local_name(element)
    if tag == "sup":
        script = _content(element, source)
        return _mark(script) if _OPEN in script else raised(script)
    if tag == "sub":
        return _content(element, source).strip()
    if tag == "xref" and element.get("ref-type", "") in _NOTES:
        label = "".join(element.itertext()).strip()
        # Without a type, a number on the line may as well be that of a figure.
        is_typed = element.get("ref-type") or element.find("sup") is not None
        return _mark(label) if is_typed and _LABEL.fullmatch(label) else None
    if tag == "inline-graphic":
        source.omit("symbols and formulas that have no text")
    elif tag in _FORMULAS and (tag != "alternatives" or element.find("table") is None):
        return _formula(element, source) if tag != "alternatives" or _has_math(element) else None
    return None


def finished(text: str) -> str:
    """With each mark and superscript spelled out, on one line."""
    text = one_line(text)
    if _OPEN in text:
        text = _MARKS.sub(_note, text)
    if UP in text:
        text = _SCRIPT.sub(_spelled, text.replace(DOWN + UP, ""))
    return text.translate(_PLACEHOLDERS) if UP in text or _OPEN in text else text


def _content(element: Element, source: Source) -> str:
    pieces = [element.text or ""]
    for child in element:
        special = special_text(child, source)
        pieces += [_content(child, source) if special is None else special, child.tail or ""]
    return "".join(pieces)


def _has_math(element: Element) -> bool:
    return any(local_name(part) in ("math", "tex-math") for part in element.iter())


def _formula(element: Element, source: Source) -> str:
    """From one of the forms in which it is given."""
    tag = local_name(element)
    if tag == "math":
        return from_mathml(element)
    if tag == "tex-math":
        if not (text := from_tex(element.text or "")):
            source.omit("symbols and formulas that have no text")
        return text
    forms = {local_name(part): part for part in reversed(list(element.iter()))}
    is_mixed = any((text or "").strip() for text in (element.text, *(c.tail for c in element)))
    if not is_mixed and (name := next((n for n in ("math", "tex-math") if n in forms), None)):
        return _formula(forms[name], source)
    if "graphic" in forms:
        source.omit("symbols and formulas that have no text")
    return _content(element, source).strip()


def _mark(label: str) -> str:
    return _OPEN + label.translate(_PLACEHOLDERS).strip() + _CLOSE


def _note(marks: re.Match[str]) -> str:
    """In Markdown's two spellings of a footnote, so that the article's own brackets stay."""
    gap = " " * marks.string[marks.end() : marks.end() + 1].isalnum()
    text = marks[2].replace(_CLOSE + _OPEN, ",").translate(_PLACEHOLDERS)
    if "[" in text:
        return marks[0].replace(marks[2], text.replace("[", "^[")) + gap
    return (f"[^{text}]" if marks[1] else f"^[{text}]") + gap


def _spelled(script: re.Match[str]) -> str:
    before = script.string[max(script.start() - 20, 0) : script.start()]
    after = script.string[script.end() : script.end() + 20]
    opening, closing = superscript(before.replace(DOWN, " "), script[1], after)
    return opening + script[1] + closing
