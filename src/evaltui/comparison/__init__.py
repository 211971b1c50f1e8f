"""Two trees into a status, and many cases into causes, statistics and a gate. No files."""
