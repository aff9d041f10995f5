from nerloom.api import Sentence, Span
from nerloom.training.swapping import swapped_copies


def test_mentions_swap_within_their_label_and_the_rest_stays():
    first = Sentence(["zinc", "for", "gout", "."], spans=[Span(0, 1, "C"), Span(2, 3, "D")])
    second = Sentence(["folic", "acid"], spans=[Span(0, 2, "C")])
    copies = swapped_copies([first, second, Sentence(["Nothing"])], copies=20, seed=0)
    assert len(copies) == 40
    assert {(" ".join(copy.words), *copy.spans) for copy in copies[::2]} == {
        ("zinc for gout .", Span(0, 1, "C"), Span(2, 3, "D")),
        ("folic acid for gout .", Span(0, 2, "C"), Span(3, 4, "D")),
    }
