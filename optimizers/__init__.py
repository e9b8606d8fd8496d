"""Search strategies, the experiment that runs one, and its records."""

import programs  # noqa: F401  (sets the environment before a strategy imports DSPy)
