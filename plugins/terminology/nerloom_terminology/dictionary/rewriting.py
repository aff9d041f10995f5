"""Other ways to write a name. No rule changes a negation, a sign, a number or a Greek letter."""

import re
from collections.abc import Callable, Container, Iterator
from itertools import islice, product

from nerloom_terminology.index.keys import key_of, symbol_key

MOST_TOKENS = 8
MOST_SWAPS = 60
MOST_PARTS = 5
SHORTEST_JOINED = 8
SHORTEST_MISSPELT = 9

# The words of a line may stand for each other in the name of a disease.
_SAME = """
cancer neoplasm tumor malignancy
disease disorder
failure insufficiency
deficiency deficit
hemorrhage bleeding bleed
abnormality malformation anomaly
dependence addiction dependency
poisoning intoxication
hereditary inherited
renal kidney
hepatic liver
cardiac heart
pulmonary lung
gastric stomach
cerebral brain
colonic colon
ocular eye
cutaneous skin
muscular muscle
neurological neurologic
arterial artery
venous vein
ovarian ovary
pancreatic pancreas
prostatic prostate
uterine uterus
esophageal esophagus
intestinal bowel
rectal rectum
testicular testis
bacterial bacteria
viral virus
cognitive cognition
visual vision
infarction infarct
1 i
2 ii
3 iii
4 iv
"""
SAME = {token: line for line in map(str.split, map(key_of, _SAME.split("\n"))) for token in line}
SAME["carcinoma"] = ["carcinoma", "cancer", "neoplasm"]
# A harm to an organ is a disease of that organ, which is as near as MeSH comes.
_HARM = re.compile(
    r"(?i)(?<= )(?:injur(?:y|ies)|damage|lesions?|toxicit(?:y|ies)|dysfunctions?|impairments?"
    r"|deficits?|involvement|complications?|abnormalit(?:y|ies)|disturbances?|illness|problems|symptoms)$"
)
_TUMOR = re.compile(r"(?i)(?<= )(?:adenocarcinoma|squamous cell carcinoma)s?$")
_EPISODE = re.compile(r"(?i) (?:attacks?|episodes?|events?|patients?|lesions?|tumou?rs?|activity)$")
# Without these words, even a name of one word is the same disease.
_MODIFIER = re.compile(
    r"(?i)\S+-(?:induced|associated|related|resistant|onset|grade|stage|risk|term|negative|positive)"
    r"|acute|chronic|severe|mild|moderate|marked|profound|recurrent|persistent|transient|progressive"
    r"|primary|secondary|advanced|metastatic|early|late|bilateral|unilateral|refractory|idiopathic"
    r"|familial|sporadic|inherited|hereditary|congenital|acquired|p(?:a?)ediatric|childhood|neonatal"
    r"|adult|human|maternal|postoperative|symptomatic|asymptomatic|fatal|active|invasive|localized"
    r"|generalized|diffuse|focal|spontaneous|experimental|induced|essential|clinical|subclinical"
    r"|autosomal|dominant|recessive|X-linked|reversible|irreversible|massive|major|minor|solid"
)
# From an adjective to its noun, as keys end: "thrombotic" to "thrombosi".
_ENDINGS = [
    ("ic", "ia"), ("ic", "y"), ("ic", "e"), ("ic", "ism"), ("tic", "si"), ("tic", "sy"),
    ("tic", "sia"), ("itic", "iti"), ("ic", "icity"), ("ive", "ion"), ("ed", "ion"),
    ("atory", "ation"), ("ent", "ence"), ("ent", "ency"), ("ant", "ance"), ("al", "e"),
    ("atic", "a"), ("ou", ""), ("ian", "ism"), ("oid", "oidism"), ("ese", "esity"),
    ("ted", "tion"), ("ful", ""), ("atou", "a"),
]  # fmt: skip
# Alone, these say too little to stand for a longer name.
VAGUE = frozenset(
    key_of(
        "disease disorder syndrome condition injury damage dysfunction impairment failure loss "
        "deficiency deficit abnormality anomaly defect lesion complication symptom toxicity death "
        "illness event reaction malformation degeneration insufficiency dependence stress trauma "
        "wound arrest attack strain shock depression weakness rupture dislocation dependency"
    ).split()
)
_NEGATIONS = frozenset(["non", "no", "not", "anti", "pseudo", "pre", "post", "without", "para"])
_PREPOSITION = re.compile(r" (?:of|in|on|with|to|by|from|after|due|during|and|or) ")
_OF = re.compile(r"(.+) (?:of|in|to) (?:the )?(.+)")
_NEEDLESS = re.compile(r"(?<= )(?:s|type) |(?<= )(?:disease|syndrome|disorder|infection|symptom) $")

_SALT_NAMES = (
    "acetate besylate besilate bitartrate bromide calcium chloride citrate dihydrate "
    "dihydrochloride dimesylate disodium fumarate hcl hemifumarate hemihydrate hydrate "
    "hydrobromide hydrochloride hyclate lactate magnesium malate maleate mesilate mesylate "
    "monohydrate nitrate pamoate phosphate potassium sodium succinate sulfate tartrate tosylate "
    "trihydrate anhydrous"
)
SALTS = frozenset(key_of(_SALT_NAMES).split())
# MeSH names many drugs only as one of these salts, and texts do without them.
_USUAL_SALTS = ("hydrochloride", "mesylate", "sodium", "sulfate", "maleate", "bromide", "fumarate",
    "citrate", "succinate", "tartrate", "calcium", "acetate", "besylate")  # fmt: skip
# An element or a radical with a salt is another substance, where a drug stays itself.
_DRUG = re.compile(
    r"(?!.*(?:(?:eth|prop|but|ent|ex|ct|ec|nz|en|in|am|ar|er|et)yl"
    r"|ous|ic|(?<!on)ium|ose|ese|ogen) $)\D{7,}"
)
_ACID = re.compile(r"(?:(?:di)?sodium )?(.*\w{3})ate (?:(?:di)?sodium )?")
_CHARGE = re.compile(r"^l |(?<=\D )(?:\d )?(?:positive|negative) $|^(?:positive|negative) |ion $")

_CONJUNCTION = re.compile(r",? (?:and/or|and|or) |, |/", re.IGNORECASE)
_LEAD = re.compile(r".* (?:of|in) ", re.IGNORECASE)
_BINOMIAL = re.compile(r"[A-Z][a-z]*\.? [a-z]{3,}(?= \S)(?!.*(?:virus|phage))")
_RODENTS = re.compile(r"(?<= )(?:rats?|mice|mouse)$")

Rewriting = Callable[[str], Iterator[str]]


def disease_keys(key: str) -> Iterator[str]:
    """In another order, with equivalent words, or with a noun for an adjective."""
    if key.count(" ") > MOST_TOKENS:
        return
    forms = [key, *_joined(key), _NEEDLESS.sub("", key), key.replace(" s ", " ")]
    if parts := _OF.fullmatch(key):
        forms.append(f"{parts[2]}{parts[1]} ")
    for form in dict.fromkeys(forms):
        choices = [dict.fromkeys([token, *SAME.get(token, ())]) for token in form.split()]
        for tokens in islice(product(*choices), MOST_SWAPS):
            yield " ".join(tokens) + " "
            if len(tokens) > 1:
                yield " ".join([*tokens[1:], tokens[0]]) + " "
    for ending, noun in _ENDINGS:
        if key.endswith(f"{ending} ") and len(key) > len(ending) + 2:
            yield key_of(key[: -len(ending) - 1] + noun)
    if key.endswith(" s "):
        yield f"{key[:-2]}disease "


def chemical_keys(key: str) -> Iterator[str]:
    """As one word, as an acid, or with or without a salt or a charge."""
    yield from _joined(key)
    if acid := _ACID.fullmatch(key):
        yield f"{acid[1]}ic acid "
    yield _CHARGE.sub("", key) if " ion " in key or not key.endswith("ion ") else key
    yield from without_salts(key)
    if key.startswith("sodium ") and _DRUG.fullmatch(drug := key.removeprefix("sodium ")):
        yield drug
    if key.count(" ") == 1 and _DRUG.fullmatch(key):
        yield from (f"{key}{salt} " for salt in _USUAL_SALTS)


def without_salts(key: str) -> Iterator[str]:
    """Each shorter by one: "atorvastatin calcium trihydrate" ends as "atorvastatin"."""
    tokens = key.split()
    while len(tokens) > 1 and tokens.pop() in SALTS:
        if _DRUG.fullmatch(shorter := " ".join(tokens) + " "):
            yield shorter


def cell_line_keys(key: str) -> Iterator[str]:
    key = re.sub(r"(?<= )cell (?:line )?$", "", key)
    yield from (key, symbol_key(key), symbol_key(key).removesuffix("s ") + " ")


def species_keys(key: str) -> Iterator[str]:
    yield re.sub(r"(?<= )(?:spp?|specy|virus|viru) $", "", key)
    yield key.removesuffix("s ") + " "
    yield key.removesuffix("e ") + " "


def other_keys(key: str) -> Iterator[str]:
    """For a label of the user's own, whose kind of names is unknown."""
    yield from (*_joined(key), symbol_key(key))
    if parts := _OF.fullmatch(key):
        yield f"{parts[2]}{parts[1]} "


def broader_diseases(name: str) -> Iterator[str]:
    """The name without its modifiers, one by one: "severe liver failure" is a liver failure."""
    head = _PREPOSITION.split(name)[0]
    words = head.split()[-MOST_TOKENS:]
    for start in range(len(words)):
        if start and words[start - 1].lower().strip("-") in _NEGATIONS:
            return
        # A lone noun, as of "lung inflammation", says too little of the disease.
        if start == len(words) - 1 and (
            head != name or not all(map(_MODIFIER.fullmatch, words[:start]))
        ):
            return
        rest = " ".join(words[start:])
        forms = [
            rest,
            _HARM.sub("disease", rest),
            _TUMOR.sub("cancer", rest),
            _EPISODE.sub("", rest),
        ]
        for form in dict.fromkeys(forms):
            if form != name and key_of(form).strip() not in VAGUE:
                yield form


def broader_species(name: str) -> Iterator[str]:
    """The species of a strain, as in "Escherichia coli K-12" and "Wistar rats"."""
    if found := _BINOMIAL.match(name) or _RODENTS.search(name):
        yield found[0]


def joinings(key: str) -> Iterator[str]:
    """With two neighbouring words as one, as in "venous thrombo-embolism"."""
    tokens = key.split()
    for place in range(1, len(tokens) if 2 < len(tokens) <= MOST_TOKENS else 0):
        for joined in _joined(f"{tokens[place - 1]} {tokens[place]}"):
            yield " ".join([*tokens[: place - 1], joined.strip(), *tokens[place + 1 :], ""])


def is_look_alike(key: str, concept_name: str) -> bool:
    """Whether a vague name only shares a word with a specific one, as machine-made labels do:
    "systemic disease" is no "Mastocytosis, Systemic"."""
    *modifiers, head = key.split()
    if not modifiers or head not in VAGUE or "Induced" in concept_name:
        return False
    words = set(key_of(concept_name).split())
    return head not in words and words - VAGUE > set(modifiers)


def respellings(key: str, known: Container[str]) -> Iterator[str]:
    """With one slip undone in a long, unknown word. Its start stays: macro- is not micro-."""
    for token in key.split():
        if len(token) >= SHORTEST_MISSPELT and token not in known:
            for place in range(1, len(token)):
                left, right = token[:place], token[place:]
                slips = [letter + right for letter in "aeiouyh" + right[0]]
                if place > 1:
                    slips += [right[1:], right[1:2] + right[0] + right[2:]]
                    slips += [vowel + right[1:] for vowel in "aeiouy" if right[0] in "aeiouy"]
                yield from (key.replace(token, left + s) for s in slips if left + s in known)


def as_lists(name: str) -> list[list[str]]:
    """The ways to read a name as a list: "renal and hepatic failure" shares its last word."""
    parts = [part for part in map(str.strip, _CONJUNCTION.split(name)) if part]
    if not 2 <= len(parts) <= MOST_PARTS:
        return []
    *others, last = parts
    if lead := _LEAD.match(parts[0]):
        return [[parts[0], *(lead[0] + part for part in parts[1:])]]
    words = last.split()
    endings = [" ".join(words[start:]) for start in range(1, len(words))][-2:]
    return [[*(f"{part} {ending}" for part in others), last] for ending in endings] + [parts]


def _joined(key: str) -> Iterator[str]:
    """So that "tri-iodo-thyronine" is one word."""
    joined = key.replace(" ", "")
    if len(joined) >= SHORTEST_JOINED and joined.isalpha():
        yield key_of(joined)
