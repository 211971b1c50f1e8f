"""The screen. Widgets receive values and post messages; the review holds the state."""
