"""Converting a file shaped like one of PubMed's baseline, against only parsing it."""

import gzip
import sys
from collections import defaultdict
from functools import partial
from itertools import cycle, islice
from statistics import median
from xml.sax.saxutils import escape

import pytest

import nerloom

PEERS = {
    "ElementTree's iterparse": """
import gc, gzip, sys
gc.disable()
from xml.etree.ElementTree import iterparse
for _, element in iterparse(gzip.open(sys.argv[1])):
    if element.tag == "PubmedArticle":
        element.clear()
""",
    "lxml's iterparse": """
import gc, gzip, sys
gc.disable()
from lxml.etree import iterparse
for _, element in iterparse(gzip.open(sys.argv[1]), tag="PubmedArticle", remove_blank_text=True):
    element.clear()
""",
}

READING = "import sys, nerloom; assert sum(1 for _ in nerloom.read(sys.argv[1]))"

AUTHOR = """
          <Author ValidYN="Y">
            <LastName>Author{0}</LastName>
            <ForeName>Name</ForeName>
            <Initials>N</Initials>
            <AffiliationInfo>
              <Affiliation>Department {0}, University Hospital, City, Country.</Affiliation>
            </AffiliationInfo>
          </Author>"""
HEADING = """
        <MeshHeading>
          <DescriptorName UI="D{0:06}" MajorTopicYN="N">Heading {0}</DescriptorName>
          <QualifierName UI="Q000009" MajorTopicYN="Y">adverse effects</QualifierName>
        </MeshHeading>"""
REFERENCE = """
        <Reference>
          <Citation>Journal of Examples. 2001 Jan;{0}(1):10-20</Citation>
          <ArticleIdList>
            <ArticleId IdType="pubmed">{0}</ArticleId>
          </ArticleIdList>
        </Reference>"""
ARTICLE = """
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">{pmid}</PMID>
      <Article PubModel="Print">
        <Journal>
          <JournalIssue CitedMedium="Print">
            <Volume>12</Volume>
            <PubDate>
              <Year>2019</Year>
              <Month>Mar</Month>
            </PubDate>
          </JournalIssue>
          <Title>Journal of Examples</Title>
        </Journal>
        <ArticleTitle>{title}</ArticleTitle>
        <Abstract>
          <AbstractText Label="BACKGROUND">{first}</AbstractText>
          <AbstractText Label="RESULTS">{second} Seen <i>in vitro</i>.</AbstractText>
        </Abstract>
        <AuthorList CompleteYN="Y">{authors}
        </AuthorList>
        <Language>eng</Language>
      </Article>
      <MeshHeadingList>{headings}
      </MeshHeadingList>
    </MedlineCitation>
    <PubmedData>
      <ReferenceList>{references}
      </ReferenceList>
    </PubmedData>
  </PubmedArticle>"""


def article(pmid, text):
    def several(element, count):
        return "".join(element.format(pmid + number) for number in range(count))

    title, _, rest = text.partition(". ")
    return ARTICLE.format(
        pmid=pmid,
        title=escape(title),
        first=escape(rest[: len(rest) // 2]),
        second=escape(rest[len(rest) // 2 :]),
        authors=several(AUTHOR, 5),
        headings=several(HEADING, 8),
        references=several(REFERENCE, 8),
    )


@pytest.fixture
def baseline(abstracts, tmp_path):
    def write(count):
        path = tmp_path / f"{count}.xml.gz"
        with gzip.open(path, "wt", compresslevel=1, encoding="utf-8") as file:
            file.write('<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>')
            file.writelines(map(article, range(1, count + 1), islice(cycle(abstracts), count)))
            file.write("\n</PubmedArticleSet>\n")
        return path

    return write


def test_reading_a_real_file(record, measure, pubmed):
    programs = {"peer: lxml's iterparse": PEERS["lxml's iterparse"], "`nerloom.read`": READING}
    rounds = defaultdict(list)
    for _ in range(3):
        for name, program in programs.items():
            rounds[name].append(measure(sys.executable, "-c", program, pubmed)[0])
    group, count = "A real file: articles a CPU second", sum(1 for _ in nerloom.read(pubmed))
    for name, took in rounds.items():
        record(group, name, count / median(took), seconds=took)


def test_conversion(record, measure, baseline, tmp_path):
    seconds_and_megabytes = partial(measure, sys.executable)

    def convert(path):
        out = tmp_path / "out.jsonl"
        measured = seconds_and_megabytes("-m", "nerloom", "convert", path, "-o", out, "--overwrite")
        return *measured, out.read_bytes().count(b"\n")

    _, few_megabytes, _ = convert(baseline(3_000))
    path, rounds = baseline(30_000), defaultdict(list)
    for _ in range(3):
        seconds, megabytes, count = convert(path)
        assert count == 30_000
        for name, program in PEERS.items():
            rounds[f"peer: {name}"].append(seconds_and_megabytes("-c", program, path)[0])
        rounds["`nerloom.read`"].append(seconds_and_megabytes("-c", READING, path)[0])
        rounds["`nerloom convert` to JSON lines"].append(seconds)
    for name, took in rounds.items():
        record("30,000 articles: articles a CPU second", name, count / median(took), seconds=took)
    record("Peak memory of the conversion: MB", "base: 3,000 articles", few_megabytes)
    record("Peak memory of the conversion: MB", "30,000 articles", megabytes)
