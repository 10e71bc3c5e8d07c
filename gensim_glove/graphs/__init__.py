"""Vectors for the nodes of a graph."""

from gensim_glove.graphs._vectors import node_vectors

__all__ = ["node_vectors"]
