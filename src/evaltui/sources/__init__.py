"""Runs, ground truth and config, read from disk."""
