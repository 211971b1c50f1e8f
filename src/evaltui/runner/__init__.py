"""Makes a run by calling the user's own pipeline."""
