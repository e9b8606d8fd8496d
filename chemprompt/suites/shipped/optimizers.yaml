version: 1
description: Every search strategy at an equal budget, and factorial at a third of it.
settings: {topic: SOFC_sentences, model: local, search_calls: 150}
arms:
  - {name: factorial, settings: {optimizer: factorial}, seeds: [0, 1, 2]}
  - {name: gepa, settings: {optimizer: gepa}, seeds: [0, 1, 2]}
  - {name: mipro, settings: {optimizer: mipro}, seeds: [0, 1, 2]}
  - {name: optuna, settings: {optimizer: optuna}, seeds: [0, 1, 2]}
  - {name: copro, settings: {optimizer: copro}}
  - {name: simba, settings: {optimizer: simba}}
  - {name: fewshot, settings: {optimizer: fewshot}}
  - {name: reflect, settings: {optimizer: reflect}}
  - {name: factorial-50, settings: {optimizer: factorial, search_calls: 50}, seeds: [0, 1, 2]}
