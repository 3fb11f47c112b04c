"""Tune a rewriter on a user's own pairs, and export it for other runtimes."""
