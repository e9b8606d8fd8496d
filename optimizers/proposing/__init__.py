"""What strategies share to change a page: edits, the proposer, and the guards on both."""
