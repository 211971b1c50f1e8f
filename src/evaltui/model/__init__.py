"""Values, paths, records and errors that every layer shares."""
