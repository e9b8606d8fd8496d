version: 1
description: The baseline against a short search, on the bundled demo.
settings: {topic: Demo_host_guest, model: local}
arms:
  - {name: seed, settings: {optimizer: baseline}}
  - {name: searched, settings: {search_calls: 50}}
