version: 1
description: Two fixed pages on the bundled demo, from recorded replies of the embedded model.
# After a change here or in the pages, run scripts/record_smoke.py.
settings: {topic: Demo_host_guest, model: recorded/smoke, optimizer: baseline, limit: 45}
arms:
  - {name: plain, settings: {prompt_file: smoke-plain.wiki}}
  - {name: examples, settings: {prompt_file: smoke-examples.wiki}}
