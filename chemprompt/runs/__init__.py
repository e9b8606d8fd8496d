"""Starts, resumes and delivers a run, and reports on stored runs and suites."""
