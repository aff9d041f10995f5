<?xml version="1.0" encoding="utf-8"?>
<!-- Invented articles, in the shape of an update file. -->
<PubmedArticleSet>
  <PubmedArticle><MedlineCitation>
    <PMID Version="1">1</PMID>
    <Article><ArticleTitle>Heparin after a first stroke</ArticleTitle></Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID Version="1">4</PMID>
    <Article><ArticleTitle>Withdrawn at the request of the authors</ArticleTitle></Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID Version="1">5</PMID>
    <Article><ArticleTitle>Lithium in patients with bipolar disorder</ArticleTitle></Article>
  </MedlineCitation></PubmedArticle>
  <DeleteCitation><PMID Version="1">3</PMID></DeleteCitation>
</PubmedArticleSet>
