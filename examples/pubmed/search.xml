<?xml version="1.0" encoding="utf-8"?>
<!-- Invented articles, in the shape of a PubMed export. -->
<PubmedArticleSet>
  <PubmedArticle><MedlineCitation>
    <PMID>1</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2018</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
      <ArticleTitle>Bleeding with warfarin in atrial fibrillation</ArticleTitle>
      <Abstract>
        <AbstractText Label="BACKGROUND">Warfarin prevents stroke in patients with atrial fibrillation.</AbstractText>
        <AbstractText Label="RESULTS">Bleeding was more frequent with warfarin than with aspirin.</AbstractText>
      </Abstract>
    </Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>2</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2020</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
      <ArticleTitle>Doxorubicin and cardiomyopathy in children</ArticleTitle>
      <Abstract>
        <AbstractText>Doxorubicin can cause cardiomyopathy years after treatment.</AbstractText>
      </Abstract>
    </Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>3</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2021</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
      <ArticleTitle>Adriamycin-induced cardiomyopathy in rats</ArticleTitle>
      <Abstract>
        <AbstractText Label="METHODS">Rats were given adriamycin for six weeks.</AbstractText>
        <AbstractText Label="RESULTS">All of them developed cardiomyopathy.</AbstractText>
      </Abstract>
    </Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>4</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2022</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
      <ArticleTitle>Warfarin after a first stroke</ArticleTitle>
    </Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>5</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2023</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
      <ArticleTitle>Cardiomyopathy after doxorubicin for lymphoma</ArticleTitle>
      <Abstract>
        <AbstractText>We followed adults who had received doxorubicin (DOX). Cardiomyopathy was related to the dose of DOX.</AbstractText>
      </Abstract>
    </Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>6</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2024</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
      <ArticleTitle>Two years of follow-up in a heart clinic</ArticleTitle>
      <Abstract>
        <AbstractText Label="RESULTS">We found no evidence of cardiomyopathy after doxorubicin.</AbstractText>
        <AbstractText Label="CONCLUSIONS">Warfarin may cause hepatitis.</AbstractText>
      </Abstract>
    </Article>
  </MedlineCitation></PubmedArticle>
  <PubmedArticle><MedlineCitation>
    <PMID>7</PMID>
    <Article>
      <Journal><JournalIssue><PubDate><Year>2024</Year></PubDate></JournalIssue><Title>Examples</Title></Journal>
      <ArticleTitle>Reports to a regional registry</ArticleTitle>
      <Abstract>
        <AbstractText Label="RESULTS">Two women developed cardiomyopathy on Rubrizol. One man had a stroke on WF-20.</AbstractText>
      </Abstract>
    </Article>
  </MedlineCitation></PubmedArticle>
</PubmedArticleSet>
