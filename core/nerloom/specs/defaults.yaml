# What every spec starts from.
segmenter: rules
decoder: softmax
loggers: [progress, metrics]
