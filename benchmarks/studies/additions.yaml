# What each addition is worth by itself on raw abstracts, and whether a GAT adds to all of them.
# No setting or epoch is chosen, so dev is trained on.
base:
  encoder: &bert {name: transformer, model: google/bert_uncased_L-2_H-128_A-2}
  decoder: crf
  training: {epochs: 1, train_on_dev: true, learning_rate: 5e-3, pretrained_learning_rate: 1e-3}
vary:
  with:
    nothing: {}
    context: {encoder.context: 16}
    stacking: {encoder: {name: stack, encoders: [*bert, lexical]}}
    terms: {mixers: [terms]}
    mean pooling: {pooling: mean}
    averaging: {training.average: 0.99}
    all five: &all
      encoder:
        name: stack
        encoders: [{<<: *bert, context: 16}, lexical]
      mixers: [terms]
      pooling: mean
      training.average: 0.99
    all five and a GAT:
      <<: *all
      parser: {name: spacy, model: en_core_web_sm}
      mixers: [terms, {name: gat, layers: 1, heads: 4, units: 32, residual: true}]
data: [bc5cdr-pubtator]
seeds: [0, 1, 2]
