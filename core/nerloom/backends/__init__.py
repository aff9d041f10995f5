"""What runs a network: torch, or onnxruntime on an export."""
