"""Each text marks its mentions: `N` negated, `U` uncertain, `F` family, and `c` for a chemical."""

from dataclasses import replace

import pytest

import nerloom
from context import marked
from nerloom.api import Document, Entity, Setup
from nerloom.model.pipeline import prepared, run
from nerloom_qualifiers import ContextOptions
from nerloom_qualifiers.context import Context


@pytest.fixture(scope="module")
def qualify():
    steps = nerloom.load("biomedical").steps
    qualifier = Context(ContextOptions(), Setup())
    return lambda document: run([qualifier], prepared(steps, [document]))[0]


@pytest.fixture
def check(qualify):
    def compare(line):
        gold = marked(line)
        bare = replace(gold, entities=[replace(e, attributes={}) for e in gold.entities])
        found = qualify(bare).entities
        assert [(e.text, e.attributes) for e in found] == [
            (e.text, e.attributes) for e in gold.entities
        ]

    return compare


def each(*lines):
    return pytest.mark.parametrize("line", lines)


@each(
    "No evidence of [pneumonia|N].",
    "Denies [fever|N], [chills|N], night sweats, [nausea|N] and [vomiting|N].",
    "No [fever|N]/[chills|N], [nausea|N] or [vomiting|N].",
    "No [effusion|N], [consolidation|N], or [pneumothorax|N] is seen.",
    "No acute [infarct|N], large [hemorrhage|N] or [mass|N].",
    "No [murmurs|N], [rubs|N], [gallops|N] appreciated.",
    "She has neither [asthma|N] nor [eczema|N].",
    "He does not have [diabetes|N], [gout|N] or [asthma|N].",
    "No signs of [pulmonary embolism|N] ([PE|N]) or [DVT|N].",
    "No red flags ([fever|N], [weight loss|N]).",
    "Denies [chest pain|N] on exertion, [dyspnea|N] or [edema|N].",
    "Denies change in vision, [headache|N] or [nausea|N].",
    "Negative for: [fever|N]; [chills|N]; [rash|N].",
    "Denies the following: [fever|N], [cough|N].",
    "None of the patients developed [hepatitis|N].",
    "There is no evidence to suggest [malignancy|N].",
    "No concern for [sepsis|N].",
    "No h/o [stroke|N] or [TIA|N].",
    "No history of [asthma|N], no known [allergy|N] to [penicillin|c].",
    "CT did not show any [fracture|N].",
    "She was not found to have [anemia|N].",
    "He was never diagnosed with [asthma|N].",
    "He is no longer taking [aspirin|Nc], nor does he have [pain|N].",
    "I do not think she has [pneumonia|N].",
    "Denies increased [thirst|N], blurred vision, [polyuria|N].",
    "We were able to rule out [meningitis|N].",
    "A man without [gout|N] or [asthma|N] presents with [pain].",
    "No recent reports of [fever|N].",
    "He has not taken [aspirin|Nc].",
    "The [rash] is not due to [measles|N].",
)
def test_a_denial_follows_its_list(check, line):
    check(line)


@each(
    "No [fever|N] but severe [cough].",
    "Denies [fever|N], reports [cough].",
    "Denies [fever|N] and has [asthma].",
    "No [fever|N], mild [cough].",
    "No [fever|N], [cough] improving.",
    "No [fever|N], [cough] present.",
    "No [fever|N], +[cough].",
    "No [cyanosis|N], 2+ [edema].",
    "A woman without [heart disease|N] developed [palpitations].",
    "No [fever|N]; [cough] since Monday.",
    "No [fever|N] and the [cough] has improved.",
    "No [pneumothorax|N], [effusion] is stable.",
    "No [bleeding|N], on [warfarin|c].",
    "No [bleeding|N], started on [heparin|c].",
    "No [fever|N], possible [pneumonia|U].",
    "Possible [pneumonia|U], no [effusion|N].",
    "Negative for [fever|N], positive for [cough].",
    "No complaints other than [fatigue].",
    "Patients without [diabetes|N] received [aspirin|c].",
    "In patients without [diabetes|N], [aspirin|c] reduced [stroke].",
    "[Aspirin|c] but not [heparin|Nc] reduced [stroke].",
    "He does not smoke and takes [metformin|c] for [diabetes].",
    "Not in distress, [pneumonia] on the left.",
    "No acute distress Meds: [aspirin|c]",
    "[Asthma] (no [wheeze|N]) and [gout].",
    "No [fever|N] today, [cough] at night.",
    "No [fever|N]. [Cough] at night.",
)
def test_a_scope_ends_at_a_new_clause(check, line):
    check(line)


@each(
    "No [rash|N] on [penicillin|c] or [cephalexin|c].",
    "No [bleeding|N] occurred after [warfarin|c].",
    "No [pneumonia|N] in patients with [COPD] or [asthma].",
    "No complications after [chemotherapy|c].",
    "No [fracture|N] to explain the [pain].",
    "[Nephritis|N] was not seen in patients with [lupus].",
    "Patients with [diabetes] were excluded.",
    "[Aspirin|c] may cause [bleeding|U] in patients with [ulcers].",
)
def test_the_setting_of_a_mention_is_not_qualified(check, line):
    check(line)


@each(
    "[Pneumonia|N] was ruled out today.",
    "[Sepsis|N] was considered but later excluded.",
    "She has [asthma] and had an [embolism|N], which was ruled out.",
    "Workup for her [chest pain] was negative.",
    "We ruled out [pneumonia|N].",
    "[Fever|N], [rash|N], and [arthritis|N] were absent.",
    "[HIV|N], [HBV|N], [HCV|N] negative.",
    "She has [asthma], [gout], and [sepsis|N] was excluded.",
    "Admitted with [pneumonia], [PE|N] ruled out.",
    "Tests for [influenza|N] came back negative.",
    "[Aspirin|Nc] was not given because of [bleeding].",
    "[Pneumonia] was not treated with [antibiotics|Nc].",
    "[Edema|N] is no longer present.",
    "[Pneumonia|N] (ruled out) and [asthma].",
    "An [HIV|N]-negative man with [gout], now [pain|N]-free.",
    "An [HIV|N] negative man with [gout].",
    "[Pneumonia|N]: no",
    "[Fever|N]: no, [cough]: yes, [rash|N]: none",
    "[Fever|N]: No [Cough]: Yes",
    "[Fever|N] - no\n[Cough] - yes",
    "[Diabetes]: no complications",
    "Lungs: no [wheezes|N]",
    "[Fever|N]? No.",
    "[Fever|N] (-), [cough] (+)",
    "[Pneumonia|U] is suspected.",
    "[Lymphoma|U] is unlikely.",
    "[Infection|U] may be present.",
)
def test_a_cue_may_come_after(check, line):
    check(line)


@each(
    "No increase in [pain] or [swelling].",
    "No significant interval change in the [effusion].",
    "[Pneumonia|U] cannot be ruled out.",
    "[Pneumonia|U] can\u2019t be entirely excluded.",
    "[Sepsis|U] has not yet been ruled out.",
    "Cannot rule out [abscess|U] or [tumor|U].",
    "Not only [asthma] but also [eczema].",
    "[Pain] was not relieved by [ibuprofen|c].",
    "She did not tolerate [metformin|c].",
    "No side effects from [statins|c].",
    "No clear cause for the [anemia].",
    "Patients with or without [diabetes].",
    "Gram-negative [sepsis].",
    "Patient no. 5 had [fever].",
    "[Non-small cell lung cancer] with [metastases].",
    "[Migraine without aura] and [epilepsy].",
    "[NO|c] causes [hypotension].",
    "Nitric oxide matters, as NO relieves [angina].",
    "In May she had [pneumonia].",
    "[p53|c] is a negative regulator.",
)
def test_a_false_cue_denies_nothing(check, line):
    check(line)


@each(
    "r/o [MI|U]",
    "[Cough], ?[pneumonia|U]",
    "[Fever]. ? [Sepsis|U]",
    "[Pneumonia|U]?",
    "[Anemia] likely due to [bleeding|U].",
    "Findings are concerning for [abscess|U] vs. [tumor|U].",
    "DDx: [gout|U], [cellulitis|U].",
    "These data suggest that [aspirin|Uc] prevents [stroke|U] in [diabetes|U].",
    "[Aspirin|c] may not prevent [stroke|NU].",
    "NO [FEVER|N] OR [CHILLS|N].",
    "[NO|c] [FEVER|N].",
    "She doesn\u2019t have [asthma|N].",
    "[Cough] w/o [fever|N].",
    "Neg. for [DVT|N].",
    "(+) [cough] (-) [fever|N] (-) [chills|N]",
    "CT could not detect a [tumor|N].",
    "Negative [Murphy sign|N], [jaundice] present.",
    "[Syphilis|N] serology was non-reactive.",
    "PATIENT NO. 5 HAD [FEVER].",
    "No <i>[E. coli|N]</i> grew.",
)
def test_notes_have_their_own_spellings(check, line):
    check(line)


@each(
    "FHx: [diabetes|F], [stroke|F].",
    "No family history of [cancer|NF].",
    "Family history is notable for [gout|F].",
    "Family history is negative for [stroke|NF].",
    "Her mother has [diabetes|F] but not [gout|NF], and the patient has [asthma].",
    "Father died of [MI|F] at 50.",
    "[Breast cancer|F] in her maternal aunt, [gout|F] in her father.",
    "[Diabetes|F] (mother) and [asthma].",
    "[Migraine|F] runs in her family.",
    "A woman with a family history of [cancer|F] presents with [cough].",
    "A man whose father had [gout|F] presents with [pain].",
    "He has a sister with [lupus|F] and takes [aspirin|c].",
    "Brought in by her mother for [fever].",
    "Mother reports [fever] but denies [rash|N].",
    "His parents have not noticed any [rash|N].",
    "A mother of two with [asthma].",
    "Two [Ets|c] family members, [Ets-1|c] and [Ets-2|c], bind it.",
    "Two family members have [gout|F].",
    "Daughter cells lack [p53|Nc].",
)
def test_a_relatives_mentions_are_family(check, line):
    check(line)


@each(
    "Family history:\n- [diabetes|F]\n- [stroke|F]\nMedications:\n- [aspirin|c]",
    "FAMILY HISTORY\r\n[Diabetes|F]\r\nMother: [gout|F]\r\n\r\n[Asthma] since 2010.",
    "FAMILY HISTORY\n[Diabetes|F]\nMEDICATIONS\n[Aspirin|c]",
    "Family history: [diabetes|F]. [Stroke|F]. Social history: [alcohol|c].",
    "Family history: [diabetes|F]. The patient has [asthma].",
    "Family history: noncontributory. [Asthma] since 2010.",
    "## Family history\n\n* [gout|F]\n* no [cancer|NF]\n\n## Plan\n\n* [aspirin|c]",
    "Negative for:\n1. [fever|N]\n2. [chills|N]\nPositive for:\n1. [cough]",
    "Denies:\n  [fever|N]\n  [rash|N]\nHe has [gout].",
    "Denies:\n\u2022 [fever|N]\n\u2022 [rash|N]\n[Gout] in the left foot",
    "Differential diagnosis:\n- [gout|U]\n- [sepsis|U]",
    "- no [fever|N]\n- [cough]\n- [rash]",
    "No [fever|N]\n[Cough]",
    "There is no evidence of\n[pneumonia|N]",
    "The scan of the chest that was made this morning shows no sign of acute\n[pneumonia|N].",
)
def test_a_heading_covers_its_lines_and_no_more(check, line):
    check(line)


def test_nested_and_discontinuous_mentions_are_qualified_too(qualify):
    entities = [
        Entity(3, 28, "Disease", fragments=((3, 9), (21, 27))),
        Entity(13, 27, "Disease"),
        Entity(21, 27, "Disease"),
    ]
    found = qualify(Document("1", "No breast or ovarian cancer.", entities)).entities
    assert [entity.attributes for entity in found] == [{"negated": True}] * 3


def test_other_attributes_are_kept(qualify):
    entity = Entity(3, 8, "Disease", attributes={"grade": 2})
    [found] = qualify(Document("1", "No fever.", [entity])).entities
    assert found.attributes == {"grade": 2, "negated": True}
