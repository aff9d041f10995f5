"""Model-labelled lines of text that is no abstract, from a file of templates.

A slot is filled with a name, which becomes a mention, or with a filler, which does not.
"""

import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from nerloom import Document, Entity
from nerloom_terminology.index import store
from nerloom_terminology.index.keys import key_of

HERE = Path(__file__).parent
FILLERS = {
    "medium": "DMEM|RPMI 1640|MEM|F12|IMDM|DMEM/F12|LB|YPD",
    "serum": "FBS|FCS|fetal bovine serum|calf serum|NCS",
    "buffer": "PBS|TBS|TBST|HBSS|SSC|TE|RIPA|ACSF",
    "maker": "Sigma|Gibco|Invitrogen|Promega|Abcam|Bio-Rad|Qiagen|Roche|ATCC|Thermo Fisher|"
    "Beckman Coulter|Millipore|Santa Cruz|BD|Zeiss|Leica|Takara|NEB|Merck|Corning|Dako|Agilent",
    "place": "St. Louis, MO|Carlsbad, CA|Madison, WI|Waltham, MA, USA|Hercules, CA|Cambridge, UK|"
    "Manassas, VA|Irvine, CA, USA|Hilden, Germany|Tokyo, Japan|Danvers, MA|Rockville, MD|"
    "Denver, CO|Cary, NC|Chicago, IL|Fullerton, CA|West Grove, PA|Ann Arbor, MI|Lincoln, NE",
    "strain": "C57BL/6|C57BL/6J|C57BL/6N|BALB/c|129/Sv|FVB/N|DBA/2|C3H/HeJ|CD-1|NOD/SCID|ICR|NSG",
    "mass": "Da|kDa|kD|MDa|amu",
    "constant": "Ki|Kd|Km|IC50|EC50|Vmax|Bmax|Ka|Cmax|MIC",
    "concentration": "nM|µM|mM|pM|ng/mL",
    "unit": "mg/dL|mL/min|mmHg|L|%|kg/m2|years|U/L|ms|mmol/L|sec|cm",
    "therapy": "CAR-T therapy|CAR-T|CAR-NK infusion|ECMO|CPAP|PCI|CABG|HSCT|TACE|CBT|ECT|SBRT",
    "measure": "eGFR|GFR|FEV1|FVC|FEV1/FVC|LVEF|BMI|SBP|DBP|MAP|SpO2|PaO2|INR|WBC|ANC|MMSE|ECOG|"
    "NYHA|GCS|SOFA|HR|RR|BP|AUC|ESR|CrCl|PEF|DLCO|VO2|NIHSS|VAS|SF-36|PHQ-9|ICP|IOP|BMD",
    "shorthand": "NKDA|NKA|NAD|WNL|RRR|CTAB|PERRLA|DNR|NPO|A&O x3|EOMI|VSS|F/U in 2 wks|ROS neg",
    "schedule": "daily|twice daily|PO BID|IV q12h|PRN|q8h|TID|at bedtime|SC weekly|IV|QD|IM once",
    "sign": "<|>|≥|≤|=|<=|of",
    "cell": "Yes|No|N/A|NA|n.a.|ND|NS|NR|None|Total|Male|Female|Ref|Mean|SD|Min|Max|Age|Sex|Other|"
    "Unknown|Control|Baseline|Positive|Negative|OR|95% CI|P value|n (%)|WT|KO|-|+|Jan|Mar|Jun|Oct",
    "funder": "NIH|National Cancer Institute|Wellcome Trust|ERC|MRC|NSF|JSPS KAKENHI|DFG|NIDDK|"
    "National Natural Science Foundation of China|CIHR|NHLBI|NHMRC",
    "letter": "A|B|C|D|E|F|a|b|c",
}
# In these, # is a digit and @ a capital.
SHAPES = {
    "n": "#|##|##|###",
    "time": "## sec|# sec|## s|## min|# min|# h|## hr|# days|# weeks",
    "dose": "## mg|# g|### mg|# mg/kg|#.# g|### µg|## units|## mcg|# mL|## IU|###mg|#g",
    "reference": "Fig. #|Fig. #@|Fig #|Figs. # and #|Figure #@|Table #|Table S#|Fig. S#|Eq. #",
    "stage": "E#.5|E1#.5|P#|P1#|day #|## hpf",
    "grant": "R01@@######|R01 @@#####|P30 CA######|T32 GM######|K23@@######|U01 @@######|########|"
    "##@#####|MR/@######/1|DK#####|####@@@#######|G#######",
    "trial": "NCT0#######|ISRCTN########|CRD420########|ChiCTR#########|UMIN0000#####",
    "accession": "GSE######|@@######|PRJNA######|NM_######|PXD0#####",
    "exon_change": "exon ## deletion|exon # deletion|exon ## insertion|exon # duplication",
}
_SLOT = re.compile(r"\{(\w+)\}|(\w+)_([A-Z]\w+)")
_NEXT_ITEM = re.compile(r"(?:,? and|,? or|,) ([A-Za-z]{4,})(?=[,.]| and | or )")
_BACTERIAL_GENE = re.compile(r"\b([a-z]{3}[A-Z]) (?:gene|operon|mutant|reporter|expression)")
_PLAIN = re.compile(r"\w+(?:[- ]\w+){0,2}")


def composed(
    file: str, tagged: Sequence[Document], n_lines: int, rng: random.Random
) -> list[Document]:
    """Names come from a teacher's corrected mentions, and from the terminology."""
    lines = (HERE / file).read_text("utf-8").splitlines()
    templates = [line for line in lines if not line.startswith("#")]
    slots = _slots(tagged, rng)
    return [_filled(f"{file}:{n}", rng.choice(templates), slots) for n in range(n_lines)]


Slot = tuple[Callable[[], str], str | None]
"""What draws a filling, and its label."""


def _filled(id: str, template: str, slots: dict[str, Slot]) -> Document:
    text, entities, done = "", [], 0
    for match in _SLOT.finditer(template):
        text += template[done : match.start()]
        filling, label = (
            (slots[match[1]][0](), slots[match[1]][1]) if match[1] else match.group(2, 3)
        )
        if label:
            entities.append(Entity(len(text), len(text) + len(filling), label))
        if not text and label in ("Disease", "Chemical") and match[0][1].isupper():
            filling = filling[0].upper() + filling[1:]
        text, done = text + filling, match.end()
    return Document(id, text + template[done:], entities)


def _slots(tagged: Sequence[Document], rng: random.Random) -> dict[str, Slot]:
    def one_of(*pools: Sequence[str], case: Callable[[str], str] = str) -> Callable[[], str]:
        return lambda: case(rng.choice(rng.choice(pools)))

    def shaped(shape: str) -> str:
        signs = {"#": string.digits, "@": string.ascii_uppercase}
        return "".join(rng.choice(signs.get(sign, sign)) for sign in shape)

    found, words = _common_forms(tagged)
    known = defaultdict(list)
    for pool, name in _terminology_names():
        known[pool].append(name)
    short = {
        label: [n for n in names if n.isupper() and len(n) > 2] for label, names in found.items()
    }
    long = {label: [n for n in names if n.islower()] for label, names in found.items()}
    symbols = [name for name in short["Gene"] if not name.isalpha()]
    kinds = {word: set(store.bundled().kinds_of(key_of(word))) for word in words if len(word) > 2}
    lookalikes = [word for word, own in kinds.items() if own and not own & {"disease", "taxon"}]
    brands = [word for word in lookalikes if "brand" in kinds[word]]
    bacterial = sorted({name for d in tagged for name in _BACTERIAL_GENE.findall(d.text)})
    with_adjective = [name for name in long["Disease"] if re.match(r"\w+(ic|al|ous|ive) ", name)]
    return {
        "lookalike": (one_of(lookalikes), None),
        "Lookalike": (one_of(lookalikes, brands, case=str.capitalize), None),
        "non_disease": (one_of(with_adjective, case="non-{}".format), "Disease"),
        "listed_disease": (one_of(_listed_among_diseases(tagged)), "Disease"),
        "bacterial_gene": (one_of(bacterial), "Gene"),
        "other_gene": (one_of(known["Gene"], [n for n in known["Gene"] if n.isalpha()]), "Gene"),
        **{slot: (one_of(fillers.split("|")), None) for slot, fillers in FILLERS.items()},
        **{slot: (one_of(shapes.split("|"), case=shaped), None) for slot, shapes in SHAPES.items()},
        "exon_change": (one_of(SHAPES["exon_change"].split("|"), case=shaped), "Variant"),
        "word": (one_of(words), None),
        "Word": (one_of(words, case=str.capitalize), None),
        **{label: (one_of(found[label]), label) for label in ("Chemical", "Disease", "Variant")},
        **{
            label: (one_of(found[label], found[label], known[label]), label)
            for label in ("Gene", "Species", "CellLine")
        },
        "Brand": (one_of(known["brand"]), "Chemical"),
        "Drug": (
            one_of(known["brand"], known["drug"], known["drug"], long["Chemical"]),
            "Chemical",
        ),
        "Symptom": (one_of(long["Disease"]), "Disease"),
        "Condition": (one_of(long["Disease"], short["Disease"], short["Disease"]), "Disease"),
        "gene": (one_of(symbols, case=str.lower), "Gene"),
        "disease": (one_of(long["Disease"]), "Disease"),
        "chemical": (one_of(long["Chemical"]), "Chemical"),
    }


def _common_forms(tagged: Sequence[Document]) -> tuple[dict[str, list[str]], list[str]]:
    """The forms that several documents surely give one label, and the words that none marks."""
    labels: dict[str, Counter[str]] = defaultdict(Counter)
    uses, marked = Counter[str](), Counter[str]()
    for document in tagged:
        for form, label in {(e.text, e.label) for e in document.entities if (e.score or 1) > 0.8}:
            labels[form][label] += 1
        uses.update(set(re.findall(r"\b[a-z]{2,}\b", document.text)))
        marked.update({entity.text for entity in document.entities})
    found = defaultdict(list)
    for form, counts in labels.items():
        label, n = counts.most_common(1)[0]
        is_adjective = form.endswith(("ic", "ed", "al", "ive", "ous", "ory"))
        if n >= max(3, 0.9 * counts.total(), uses[form] / 2) and not is_adjective:
            found[label].append(form)
    return found, [word for word, n in uses.items() if n >= 30 and marked[word] < n / 50]


def _listed_among_diseases(tagged: Sequence[Document]) -> list[str]:
    """The unmarked words that often follow a disease in a list, and are no other known name."""
    uses = Counter(word for d in tagged for word in set(re.findall(r"\w+", d.text)))
    listed = Counter[str]()
    for document in tagged:
        starts = {entity.start for entity in document.entities}
        ends = (entity.end for entity in document.entities if entity.label == "Disease")
        items = filter(None, (_NEXT_ITEM.match(document.text, end) for end in ends))
        listed.update({item[1] for item in items if item.start(1) not in starts})
    often = (word for word, n in listed.items() if n >= max(2, uses[word] / 12))
    return sorted(word for word in often if key_of(word) not in store.bundled().names)


def _terminology_names() -> Iterator[tuple[str, str]]:
    index = store.bundled()
    for record in index.records():
        if record.label in ("Gene", "Species", "CellLine") and _PLAIN.fullmatch(record.name):
            is_a_word = record.name.isalpha() and record.name[1:].islower() and len(record.name) < 5
            if len(record.name) > 2 and not is_a_word:
                yield record.label, record.name
    brand = index.kinds.index("brand")
    for number in index.kind_sets[index.group_set_of_name, brand].nonzero()[0].tolist():
        key = index.names.restore_key(number)
        if key[:-1].isalpha() and len(key) > 5 and key[:-1] not in index.stems:
            yield "brand", key[:-1].capitalize()
        for sense in index.senses(key, "Chemical"):
            if _PLAIN.fullmatch(sense.record.name):
                yield "drug", sense.record.name.lower()
