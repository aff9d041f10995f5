"""Formulas as running text, from MathML or TeX."""

import re
import unicodedata
from functools import cache
from typing import TYPE_CHECKING
from xml.etree.ElementTree import Element

if TYPE_CHECKING:
    from pylatexenc.latex2text import LatexNodes2Text

# These stand around a superscript until its neighbours are known. XML cannot hold them.
UP, DOWN = "\x01", "\x02"
LONGEST_TEX = 2000

_UNSEEN = ("annotation", "annotation-xml", "mphantom")
_INVISIBLE_OPERATORS = re.compile("[\u2061-\u2064]")
_STYLED_LETTERS = re.compile("[\U0001d400-\U0001d7ff]")
_TEX_BODY = re.compile(r"\\begin\{document\}(.*)\\end\{document\}", re.S)
_TEX_SCRIPT = re.compile(r"(?<!\\)([_^])\s*(\{(?:[^{}]|\{[^{}]*\})*\}|\\[a-zA-Z]+|[^\\{])")
_UPRIGHT_GREEK = re.compile(r"\\(up|Up)(?!arrow|down|harpoon|lus|silon|up)([a-z]+)")
_TEX_SYMBOL = re.compile(r"\\([a-zA-Z]++)(?!\s*\{)")
_TEX_STYLE = re.compile(r"\\(?:rm|it|bf|sf|tt|cal|left|right|[bB]igg?[lr]?|[a-z]+style|limits)\b")


def raised(script: str) -> str:
    return UP + script.replace(UP, "^").replace(DOWN, "").strip() + DOWN


def local_name(element: Element) -> str:
    return element.tag.rpartition(":")[2]


def from_mathml(element: Element) -> str:
    tag = local_name(element)
    if tag in _UNSEEN:
        return ""
    if not len(element):
        text = " " if tag == "mspace" else element.text or ""
        return _unstyled(text if tag == "mspace" or _is_prose(tag, text) else text.strip())
    parts = [from_mathml(child) for child in element]
    if tag in ("msup", "msubsup"):
        return "".join(parts[:-1]) + raised(parts[-1])
    if tag == "mmultiscripts":  # a base, its pairs of scripts, and the pairs that precede it
        names = [*map(local_name, element), "mprescripts"]
        cut = names.index("mprescripts")
        return _scripts(parts[cut + 1 :]) + "".join(parts[:cut][:1]) + _scripts(parts[1:cut])
    if tag == "mfenced":
        return element.get("open", "(") + ",".join(parts) + element.get("close", ")")
    if tag == "msqrt":
        return f"\u221a({''.join(parts)})"
    if tag == "mfrac":
        return "/".join(part if part.isalnum() else f"({part})" for part in parts)
    return (" " if tag in ("mtable", "mtr") else "").join(parts)


def from_tex(source: str) -> str:
    """Empty if any symbol in it is unknown."""
    tex = body[1] if (body := _TEX_BODY.search(source)) else source
    if len(tex) > LONGEST_TEX:
        return ""
    tex = _UPRIGHT_GREEK.sub(lambda m: "\\" + (m[2] if m[1] == "up" else m[2].title()), tex)
    tex = _TEX_STYLE.sub("", tex).replace("$", "")
    converter = _converter()
    if not all(map(converter.latex_context.get_macro_spec, _TEX_SYMBOL.findall(tex))):
        return ""
    tex = _TEX_SCRIPT.sub(lambda m: f"{UP}{{{m[2]}}}{DOWN}" if m[1] == "^" else f"{{{m[2]}}}", tex)
    try:
        return _unstyled(" ".join(converter.latex_to_text(tex).split()))
    except (ValueError, LookupError, TypeError, AttributeError):  # arguments that are missing
        return ""


@cache
def _converter() -> "LatexNodes2Text":
    from pylatexenc.latex2text import LatexNodes2Text

    return LatexNodes2Text(strict_latex_spaces=True)


def _scripts(parts: list[str]) -> str:
    return "".join(raised(part) if place % 2 and part else part for place, part in enumerate(parts))


def _is_prose(tag: str, text: str) -> bool:
    return tag == "mtext" and "\n" not in text


def _unstyled(text: str) -> str:
    text = _INVISIBLE_OPERATORS.sub("", text)
    return _STYLED_LETTERS.sub(lambda letter: unicodedata.normalize("NFKC", letter[0]), text)
