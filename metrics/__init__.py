"""Pure functions from tables to verdicts, measures, feedback and statistics."""
