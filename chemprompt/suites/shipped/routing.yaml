version: 1
description: A strong model, a cheap one, and the cascade from the cheap to the strong.
settings:
  topic: Demo_host_guest
  prompt_file: routing.wiki
  optimizer: baseline
  model: local/SmolLM2-1.7B-Instruct
arms:
  - {name: strong}
  - {name: cheap, settings: {model: local}}
  - {name: cascade, settings: {cheap_model: local}}
