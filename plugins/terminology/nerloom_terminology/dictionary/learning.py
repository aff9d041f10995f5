"""The ids that the training data gives to names. They are checked against a terminology on use."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import Any

from nerloom.api import Document, Entity
from nerloom_terminology.dictionary.abbreviations import LongForms, long_forms
from nerloom_terminology.index.keys import case_of, linking_key

Votes = Mapping[str, Sequence[Sequence[Any]]]
"""For each key: ids, a `Case`, and how many documents agree. `|` joins the ids of a composite
mention, and no ids means that the data gives the name none, as with a gene family."""

_WORD = re.compile(r"\b[a-z]{2,5}\b")
STEM = 5
SHORTHAND = 0.4
"""What a document counts for if the name is only short for a fuller one in it."""

Vote = tuple[str, str, int]


def learn(
    documents: Sequence[Document], labels: Collection[str], before: Mapping[str, Votes]
) -> dict[str, Votes]:
    """What the documents teach of each label, added to what was learned `before`."""
    counts: dict[str, Counter[Vote]] = defaultdict(Counter)
    for label, votes in before.items():
        counts[label].update({(key, i, c): n for key in votes for i, c, n in votes[key]})
    linked = [d for d in documents if any(entity.concepts for entity in d.entities)]
    words = _ordinary_words(linked)
    for document in linked:
        defined = long_forms(document)
        for label in {entity.label for entity in document.entities if entity.concepts}:
            if label in labels:
                mentions = [
                    e for e in document.entities if e.label == label and e.text not in words
                ]
                counts[label].update(dict(_votes(mentions, defined)))
    return {label: _by_key(counts[label]) for label in sorted(counts)}


def _votes(mentions: Sequence[Entity], defined: LongForms) -> Iterator[tuple[Vote, float]]:
    names = dict.fromkeys((e.text, "|".join(sorted(c.id for c in e.concepts))) for e in mentions)
    keys = defaultdict(list)
    for name, ids in names:
        keys[ids].append(linking_key(name))
    for name, ids in names:
        for form in [name, *defined.get(name, [])[:1]]:
            key = linking_key(form)
            if key:
                is_shorthand = ids and _is_shorthand(key, keys[ids])
                yield (key, ids, int(case_of(form))), SHORTHAND if is_shorthand else 1


def _is_shorthand(key: str, others: Iterable[str]) -> bool:
    """Whether a name has its id only from a fuller one, as "bleeding" after "gastric bleeding"."""
    if not key.replace(" ", "").isalpha() or len(key) <= STEM + 1:
        return False
    stems = _stems(key)
    return any(stems < _stems(other) for other in others)


def _stems(key: str) -> set[str]:
    return {token[:STEM] for token in key.split()}


def _ordinary_words(documents: Iterable[Document]) -> set[str]:
    """Short words, such as "met", that most documents use outside their mentions."""
    balance: Counter[str] = Counter()
    for document in documents:
        inside = set(_WORD.findall(" ".join(entity.text for entity in document.entities)))
        balance.update(set(_WORD.findall(document.text)) - inside)
        balance.subtract(inside)
    return {word for word, count in balance.items() if count > 0}


def _by_key(counts: Counter[Vote]) -> Votes:
    votes = defaultdict(list)
    for (key, ids, case), count in counts.items():
        votes[key].append([ids, case, count])
    return dict(votes)
