"""The DSPy program that a prompt page is, its metric, and the gateway to models."""

import os

# Before DSPy or litellm loads: both would fetch a price table, and litellm would fetch a list of
# headers for Claude and read any .env.
os.environ["LITELLM_LOCAL_MODEL_COST_MAP"] = "True"
os.environ["LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS"] = "True"
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
