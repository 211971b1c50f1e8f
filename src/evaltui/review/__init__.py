"""Decisions and corrections: the only state that changes."""
