"""Vectors for the tests of the .html page, and what a page holds of them."""

import json
import re
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

N_TOPICS = 12


def vectors_of(keys, size=20, matrix=None):
    """Key n is of topic n % N_TOPICS. The lengths differ, as most_similar must not notice."""
    if matrix is None:
        rng = np.random.default_rng(0)
        matrix = rng.normal(size=(N_TOPICS, size))[np.arange(len(keys)) % N_TOPICS]
        matrix = (matrix + 0.4 * rng.normal(size=matrix.shape)) * rng.uniform(0.1, 30, (len(keys), 1))
    vectors = KeyedVectors(np.shape(matrix)[1])
    vectors.index_to_key, vectors.vectors = list(keys), np.float32(matrix)
    vectors.key_to_index = {key: row for row, key in enumerate(keys)}
    return vectors


def data_in(path):
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', Path(path).read_text(encoding="utf-8"))[1])
