version: 1
name: frontier
description: Four strategies on whole papers with a frontier model, and guideline at a quarter of the budget.
settings: {topic: SOFC_papers, model: packets/benchmarks/frontier/replies, search_calls: 40}
arms:
  - {name: guideline, settings: {optimizer: guideline}}
  - {name: guideline-10, settings: {optimizer: guideline, search_calls: 10}}
  - {name: factorial, settings: {optimizer: factorial}}
  - {name: gepa, settings: {optimizer: gepa}}
  - {name: mipro, settings: {optimizer: mipro}}
