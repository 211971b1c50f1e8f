"""One expected value against one actual value: a tree of field results."""
