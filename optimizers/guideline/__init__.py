"""The parts of the `guideline` strategy: its budget, its proposer and its races."""
