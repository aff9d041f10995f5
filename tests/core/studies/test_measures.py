from helpers import REGISTRY
from nerloom import Document, Entity
from nerloom.specs.spec import default_segmenter
from nerloom.studies.disagreements import disagreements
from nerloom.studies.leaderboards import Fold, Leaderboard, System
from nerloom.studies.measures import Gold, names_in

TRAINING = [Document("", "breast cancer, cancer", [Entity(0, 13, "D"), Entity(15, 21, "D")])]
TEST = Document("", "No breast cancer but gout", [Entity(3, 16, "D"), Entity(21, 25, "D")])
GOLD = Gold([TEST], default_segmenter(REGISTRY).build())
CANCER, GOUT, NO = ((((start, end),), "D") for start, end in [(3, 16), (21, 25), (0, 2)])


def test_the_dictionary_takes_the_longest_match():
    assert GOLD.by_dictionary(TRAINING) == [{CANCER}]


def test_recall_is_split_by_whether_a_name_was_seen_in_training():
    measured = GOLD.measure([{GOUT, NO}], [names_in(TRAINING)])
    assert (measured["recall_seen"], measured["recall_unseen"]) == (0, 1)
    assert (measured["f1"], measured["token_accuracy"]) == (0.5, 2 / 5)


def test_the_best_two_disagree_where_most_of_their_seeds_do():
    board = Leaderboard("", {}, [Fold(GOLD, TRAINING)])
    systems = {
        "worst": [set()],
        "best": [{CANCER, GOUT}, {CANCER, GOUT, NO}, {CANCER}],
        "second": [{CANCER, NO}],
    }
    for name, seeds in systems.items():
        for found in seeds:
            board.add(System(name, None), [[found]], [names_in(TRAINING)])
    assert disagreements(board) == [
        ("best", [(TEST, Entity(21, 25, "D"))], []),
        ("second", [], [(TEST, Entity(0, 2, "D"))]),
    ]
