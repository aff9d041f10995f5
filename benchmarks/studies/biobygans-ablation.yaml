# BioByGANS without its parts of speech, its dependency relations, or both. For a GPU.
# Each keeps the graph.
base: biobygans
vary:
  parts of speech:
    with: {}
    without: {mixers.0.pos: false}
  relations:
    with: {}
    without: {mixers.0.relations: false}
set: {training.train_on_dev: true}
data: [bc5cdr-chem]
seeds: [0, 1, 2]
published:
  - name: Zheng et al. 2022, full
    protocol: &protocol entity F1; trained on train and dev; no variance given
    scores: {bc5cdr-chem: 94.74}
  - {name: no parts of speech, protocol: *protocol, scores: {bc5cdr-chem: 94.26}}
  - {name: no dependencies, protocol: *protocol, scores: {bc5cdr-chem: 94.42}}
  - {name: neither, protocol: *protocol, scores: {bc5cdr-chem: 93.50}}
