"""From a torch network to ONNX graphs, in fp32 or int8."""
