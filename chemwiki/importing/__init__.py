"""A model of the wiki's import: what it makes of a reply, and what it stores."""
