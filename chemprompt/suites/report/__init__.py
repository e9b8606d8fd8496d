"""A suite's summary, figures and report, from its folder alone."""
