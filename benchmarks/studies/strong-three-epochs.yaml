# `strong` on the terms of biobygans-three-epochs: the general BERT, for as long as a CPU allows.
base: strong
set:
  encoder.encoders.0.model: google-bert/bert-base-cased
  training.epochs: 3
  training.precision: bf16
data: [ncbi-disease]
seeds: [0]
published:
  - name: BioByGANS, Zheng et al. 2022
    protocol: BioBERT, 50 epochs, trained on train and dev
    scores: {ncbi-disease: 91.57}
  - name: BERT-base, as listed by Happi Happi et al. 2025
    protocol: the general model, trained longer
    scores: {ncbi-disease: 85.63}
