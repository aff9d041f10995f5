# A cross: BioByGANS's encoder under GRU-SCANET's attention block and CRF.
extends: biobert
mixers: [attention]
decoder: crf
# New layers learn faster than the pretrained ones beneath them.
training: {epochs: 10, learning_rate: 3e-4, pretrained_learning_rate: 3e-5}
