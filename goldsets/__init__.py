"""Gold files, the papers that they describe, and the split into train, validation and test."""
