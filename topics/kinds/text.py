"""Words, which agree if they are spelt alike or are known names of one thing."""

from topics.kinds import Kind

KIND = Kind("as in the paper", copied=True)
