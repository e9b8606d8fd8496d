"""From a paper without gold to confirmed labels: the queue, drafts and confirmation."""
