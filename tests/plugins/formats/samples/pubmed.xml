<?xml version="1.0" encoding="utf-8"?>
<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD PubMedArticle, 1st January 2025//EN" "pubmed.dtd">
<PubmedArticleSet>
  <PubmedArticle>
    <MedlineCitation Status="MEDLINE" Owner="NLM">
      <PMID Version="1">101</PMID>
      <DateCompleted><Year>2021</Year></DateCompleted>
      <Article PubModel="Print">
        <Journal>
          <JournalIssue><PubDate><Year>2019</Year><Month>Mar</Month></PubDate></JournalIssue>
          <Title>Examples in Medicine</Title>
        </Journal>
        <ArticleTitle>Colchicine for gout in <i>ABCG2</i> carriers</ArticleTitle>
        <Abstract>
          <AbstractText Label="BACKGROUND">Gout raises Ca<sup>2+</sup> &amp; IL-1&#x3b2;.</AbstractText>
          <AbstractText Label="RESULTS">Pain fell
            (p &lt; 0.05). Nausea was rare.</AbstractText>
          <CopyrightInformation>Copyright the Asthma Press.</CopyrightInformation>
        </Abstract>
        <AuthorList>
          <Author>
            <CollectiveName>Psoriasis Study Group</CollectiveName>
            <AffiliationInfo><Affiliation>Institute of Cancer.</Affiliation></AffiliationInfo>
          </Author>
        </AuthorList>
      </Article>
      <OtherAbstract Type="Publisher" Language="fre"><AbstractText>La goutte.</AbstractText></OtherAbstract>
      <CommentsCorrectionsList><CommentsCorrections><PMID>999</PMID></CommentsCorrections></CommentsCorrectionsList>
    </MedlineCitation>
    <PubmedData><ReferenceList><Reference><Citation>On malaria.</Citation></Reference></ReferenceList></PubmedData>
  </PubmedArticle>
  <PubmedArticle>
    <MedlineCitation>
      <PMID Version="1">102</PMID>
      <Article>
        <Journal>
          <JournalIssue><PubDate><MedlineDate>1998 Dec-1999 Jan</MedlineDate></PubDate></JournalIssue>
          <Title>Examples in Medicine</Title>
        </Journal>
        <ArticleTitle>[Hepatitis B].</ArticleTitle>
      </Article>
    </MedlineCitation>
  </PubmedArticle>
  <PubmedBookArticle>
    <BookDocument>
      <PMID Version="1">103</PMID>
      <Book><BookTitle>A Book of Examples</BookTitle><PubDate><Year>2005</Year></PubDate></Book>
      <ArticleTitle>Wilson disease</ArticleTitle>
      <Abstract><AbstractText>Copper builds up.</AbstractText></Abstract>
    </BookDocument>
  </PubmedBookArticle>
  <DeleteCitation><PMID Version="1">7</PMID><PMID Version="1">8</PMID></DeleteCitation>
</PubmedArticleSet>
