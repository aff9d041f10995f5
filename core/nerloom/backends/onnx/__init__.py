"""An exported network on onnxruntime. Nothing here imports torch."""
