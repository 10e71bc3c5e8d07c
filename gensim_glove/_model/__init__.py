"""The two public classes, and the parts of Word2Vec's surface that GloVe replaces."""
