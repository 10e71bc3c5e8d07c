"""Documents: their words, their vectors, and searching them."""
