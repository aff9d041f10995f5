<?xml version="1.0" encoding="utf-8"?>
<!-- Invented articles, in the shape of a baseline file. -->
<PubmedArticleSet>
  <PubmedArticle><MedlineCitation>
    <PMID Version="1">1</PMID>
    <Article><ArticleTitle>Warfarin after a first stroke</ArticleTitle></Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID Version="1">2</PMID>
    <Article><ArticleTitle>Doxorubicin and cardiomyopathy in children</ArticleTitle></Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID Version="1">3</PMID>
    <Article><ArticleTitle>Aspirin in patients with asthma</ArticleTitle></Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID Version="1">4</PMID>
    <Article><ArticleTitle>Metformin and the risk of dementia</ArticleTitle></Article>
  </MedlineCitation></PubmedArticle>
</PubmedArticleSet>
