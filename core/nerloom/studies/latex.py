"""Tables as LaTeX that needs no package."""

from pylatexenc.latexencode import RULE_DICT, UnicodeToLatexConversionRule, UnicodeToLatexEncoder

from nerloom.studies.tables import Best, Rows, one_line

LONG_NAME = 40  # characters, past which the names are wrapped
# `[` and `*` would be read as part of the `\\` that ends the row before.
_OWN = {"[": "{[}", "*": "{*}", "|": r"\textbar{}", "±": r"$\pm$", "†": r"$^\dagger$", '"': "''"}
_ENCODER = UnicodeToLatexEncoder(
    conversion_rules=[
        UnicodeToLatexConversionRule(RULE_DICT, {ord(k): latex for k, latex in _OWN.items()}),
        "defaults",
    ],
    replacement_latex_protection="braces-after-macro",
    unknown_char_policy="unihex",
    unknown_char_warning=False,
)


def table(caption: str, rows: Rows) -> str:
    """A floating table, whose first row is the heading."""
    heading, *body = (" & ".join(map(_cell, row)) + r" \\" for row in rows)
    first = r"p{0.45\linewidth}" if max(len(row[0]) for row in rows) > LONG_NAME else "l"
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escaped(caption)}}}",
        rf"\begin{{tabular}}{{{first}{'r' * (len(rows[0]) - 1)}}}",
        *(r"\hline", heading, r"\hline", *body, r"\hline"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _cell(text: str) -> str:
    return rf"\textbf{{{_escaped(text)}}}" if isinstance(text, Best) else _escaped(text)


def _escaped(text: str) -> str:
    return _ENCODER.unicode_to_latex(one_line(text))
