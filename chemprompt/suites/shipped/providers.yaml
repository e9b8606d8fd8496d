version: 1
description: One page on four models. Each hosted arm needs its provider's key.
settings: {topic: Demo_host_guest, optimizer: baseline, max_usd: 2}
arms:
  - {name: embedded, settings: {model: local}}
  - {name: openai, settings: {model: openai/gpt-6.1-sol}}
  - {name: anthropic, settings: {model: anthropic/claude-sonnet-5-5}}
  - {name: gemini, settings: {model: gemini/gemini-3.8-flash}}
