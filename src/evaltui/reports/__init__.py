"""Diff rows and summaries, and the formats that print them."""
