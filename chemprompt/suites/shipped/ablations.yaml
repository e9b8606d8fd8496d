version: 1
description: The default search, and the same with one thing changed.
settings: {topic: Demo_host_guest, model: local, search_calls: 60}
arms:
  - {name: full}
  - {name: no-unit-term, settings: {w_unit: 0}}
  - {name: no-sanity-term, settings: {w_sanity: 0}}
  - {name: no-prose-term, settings: {w_prose: 0}}
  - {name: token-penalty, settings: {token_penalty: 0.05}}
  - {name: no-examples, settings: {examples: false}}
  - {name: json, settings: {structured: true}}
  - {name: critic, settings: {critic: 0.5}}
