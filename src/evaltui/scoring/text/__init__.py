"""Two strings: which differences named rules explain, and which guards object."""
