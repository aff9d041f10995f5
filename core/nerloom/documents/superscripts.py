"""How a superscript is spelled in running text, for readers of XML and for pasted markup alike."""

import re

NOTE = r"(?:\^\[|\[\^)[^][\n]{1,80}\]"
"""A raised note that is no part of its sentence, in either of Markdown's spellings."""

# Each pattern reads the text before, the superscript and the text after, with NUL between them.
_SIGN = r"[-+\u2212\u2013]"
_POWER = re.compile(
    rf"(?<![\w.])(?<![^\W\d]-)(?:(?:[\d.]*x)?10|2)\0(?:{_SIGN}?[\d.]+|{_SIGN}\w+)\0"
)
_NO_BASE = r"(?<![^\W\u0394\u03b4])(?<![.;)\]])"
_IN_THE_WORD = re.compile(
    rf"""
      \0(?:\d?(?:{_SIGN}|[\u2022\xb7])+|[0\xae\u2122\xb0\u2032'])\0     # Ca2+, CD4+, Fe0
    | [^\W\d]\0{_SIGN}\d\0                                              # mL-1
    | \d\0(?:st|nd|rd|th)\0
    | (?<![^\W\d])(?:[cdkmn\xb5\u03bc]?m|[RrIXx\u03c7\u03b7]|[Cc]hi|sp)\0[23]\0   # m2, R2
    | \b[^\W\d]{{1,2}}\0\d+\0-?\w | \b[mNO]\0\d\0\ [-A-Z]               # m6A, N6-methyl
    | \b[NOS]\0\w\0(?:\ ?-|,[NOS])                                      # NG-nitro
    | (?:Ser|Thr|Tyr|Lys|Arg|Cys|His|Asp|Glu|Asn|Gln|Ala|Gly|Leu|Ile|Met|Phe|Pro|Trp|Val)\0\d+\0
    | {_NO_BASE}\0\d+m?\0\ ?[A-Z][a-z]?(?![^\W\d])                      # 3H, 99mTc
    | {_NO_BASE}\0\d\d+m?\0\ ?[A-Z][a-z]?[A-Z]                          # 18FDG
    | \b[A-Z]\0[a-z]{{3,}}\0                                            # Mpro
    """,
    re.X,
)
# I and V are more often states of oxidation than footnotes.
_MARK = r"(?:\d++|[a-f]{2,3}+|TM|(?![IV])[A-Za-z]|[*\u2020\u2021\xa7\xb6#\u2016]++)"
_MARKS = rf"{_MARK}(?:(?:,|{_SIGN}|\s)++{_MARK})*"
_ALLELE = r"[-+\u2212\u0394a-z]+"
_NOTE = re.compile(rf"[(\[]?{_MARKS}[],)]?|(?=.*[a-z]){_ALLELE}/{_ALLELE}")
REACH = 20


def superscript(before: str, script: str, after: str) -> tuple[str, str]:
    """What to write before and after a superscript, given the text around it.

    This gives `Ca2+`, `10^6`, `Kras G12D`, and for a citation, a footnote mark or a genotype,
    `melanoma^[1,2]`. Models pass over the last kind.
    """
    before, script, after = before[-REACH:], script.strip(), after[:REACH]
    context, gap = f"{before}\0{script}\0{after}", " " * after[:1].isalnum()
    if _POWER.search(context):
        return "^", gap
    if not script or _IN_THE_WORD.search(context):
        return "", ""
    if len(script) <= 80 and _NOTE.fullmatch(script):
        return ("^", gap) if script.startswith("[") else ("^[", "]" + gap)
    return " " * before[-1:].isalnum(), gap
