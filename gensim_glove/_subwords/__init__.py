"""Vectors for character n-grams, fitted to word vectors that exist already."""
