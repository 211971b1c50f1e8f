"""The optional LLM judge: the only code that touches the network."""
