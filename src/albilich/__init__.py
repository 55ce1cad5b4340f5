"""Long mathematical research with language models, over a checked proof graph."""
