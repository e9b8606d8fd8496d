version: 1
description: The whole paper against the passages most likely to hold experiments.
# `measure=extraction model=...` has a model extract from each arm's passages.
measure: selection
settings: {topic: SOFC_papers, optimizer: baseline, context: selected}
arms:
  - {name: whole, settings: {context: whole}}
  - {name: selected-60, settings: {context_share: 0.6}}
  - {name: selected-40, settings: {context_share: 0.4}}
  - {name: selected-20, settings: {context_share: 0.2}}
