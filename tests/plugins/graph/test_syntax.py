import pytest

from helpers import REGISTRY, build
from nerloom.api import Parse, Sentence, Span
from nerloom.specs.spec import load_spec
from nerloom_graph import SyntaxOptions
from nerloom_graph.syntax_features.network import SyntaxFeatures

SENTENCE = Sentence(
    ["Oral", "famotidine", "often", "helps", "."],
    spans=[Span(0, 2, "Chemical")],
    parse=Parse(
        ["ADJ", "NOUN", "ADV", "VERB", "PUNCT"],
        [1, 3, 3, 3, 3],
        ["amod", "nsubj", "advmod", "ROOT", "punct"],
    ),
    word_ids=[0, 1, 1, 2, 3, 4],
)
POS = "NOUN PROPN PUNCT NUM ADJ VERB SYM CCONJ ADP PART OTHERS CLS SEP X"
RELATIONS = (
    "compound punct nmod amod pobj conj appos det nummod npadvmod cc nsubj dobj prep nsubjpass "
    "acl root case others next"
)


def mixer(**options):
    fitted = SyntaxFeatures.fit(SyntaxOptions(**options), [SENTENCE])
    return build("mixer", "syntax-features", options, width=768, fitted=fitted)


def papers_options():
    return load_spec("biobygans", REGISTRY).of_kind("mixer")[0].options.model_dump()


def test_the_54_values_of_a_worked_sentence():
    names = POS.split() + [f"{way}{name}" for way in ("is ", "has ") for name in RELATIONS.split()]
    rows = mixer(**papers_options()).prepare(SENTENCE)["values"]
    assert rows.shape == (6, 54)
    assert [{name for name, on in zip(names, row, strict=True) if on} for row in rows] == [
        {"ADJ", "is amod"},
        {"NOUN", "is nsubj", "has amod", "has next"},
        {"NOUN", "is next"},
        {"OTHERS", "is others"},
        {"VERB", "is root", "has nsubj", "has others", "has punct"},
        {"PUNCT", "is punct"},
    ]


@pytest.mark.parametrize(
    ("off", "values"), [([], 54), (["pos"], 40), (["relations"], 14), (["pos", "relations"], 0)]
)
def test_each_half_can_be_switched_off(off, values):
    assert mixer(**papers_options() | dict.fromkeys(off, False)).width == 768 + values


def test_labels_are_fitted_on_the_words_of_mentions():
    fitted = SyntaxFeatures.fit(SyntaxOptions(), [SENTENCE])
    assert fitted == {"pos": ["ADJ", "NOUN"], "relations": ["amod", "nsubj"]}
