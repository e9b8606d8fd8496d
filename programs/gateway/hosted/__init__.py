"""Hosted and served models, through litellm."""
