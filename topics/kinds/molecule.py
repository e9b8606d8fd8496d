"""A compound. It is compared as text is, and the wiki makes a link of it."""

from topics.kinds import Kind

KIND = Kind("its name as in the paper", copied=True)
