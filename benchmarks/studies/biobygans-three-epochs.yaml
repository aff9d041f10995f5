# BioByGANS at full size beside its encoder alone, for as long as a CPU allows. The encoder is the
# general model that BioBERT was trained from. The new layers get a higher rate than the paper's, as
# they have 3 epochs and not 50. The other settings are the paper's for this corpus.
base: biobygans
vary:
  model:
    encoder alone: {parser: null, mixers: []}
    BioByGANS: {parser.model: en_core_web_sm, mixers.1.heads: 8, mixers.1.units: 96}
set:
  encoder.model: google-bert/bert-base-cased
  training.epochs: 3
  training.precision: bf16
  training.learning_rate: 5e-4
  training.pretrained_learning_rate: 5e-5
data: [ncbi-disease]
seeds: [0]
published:
  - name: BioByGANS, Zheng et al. 2022
    protocol: BioBERT, 50 epochs, trained on train and dev
    scores: {ncbi-disease: 91.57}
  - name: BERT-base, as listed by Happi Happi et al. 2025
    protocol: the general model, trained longer
    scores: {ncbi-disease: 85.63}
