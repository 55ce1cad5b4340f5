"""The instruments for the literature: documents, their library, quotations and outside search."""
