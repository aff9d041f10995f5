"""The `dictionary` linker: gathers candidates for a mention, and weighs the evidence for each."""
