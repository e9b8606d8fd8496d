"""Gold files, the papers that they describe, and the split into train, validation and test."""

import os

# Before onnxruntime loads, for a PDF's layout or for embeddings: it would write a telemetry id.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
