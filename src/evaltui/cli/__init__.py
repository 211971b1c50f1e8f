"""The commands. Heavy modules are imported inside them, so that --help stays quick."""
