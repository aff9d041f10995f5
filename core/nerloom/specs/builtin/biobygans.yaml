# BioByGANS (Zheng et al. 2022): BioBERT and 54 syntax values, then graph attention over the parse.
# The settings are the paper's for BC5CDR and BC4CHEMD.
encoder: {name: transformer, model: dmis-lab/biobert-v1.1, window: 256}
parser: {name: spacy, model: en_core_web_trf}
mixers:
  - name: syntax-features
    # The paper's lists suit spaCy's English models. With another parser, set both to true.
    pos: [NOUN, PROPN, PUNCT, NUM, ADJ, VERB, SYM, CCONJ, ADP, PART]
    relations: [compound, punct, nmod, amod, pobj, conj, appos, det, nummod, npadvmod, cc, nsubj,
                dobj, prep, nsubjpass, acl, root, case]
  - {name: gat, layers: 4, heads: 12, units: 64, residual: false, v2: false}
decoder: {name: softmax, dropout: 0.1}
training: {epochs: 50, batch_size: 32, learning_rate: 3e-5}
