"""The runs that pin a recipe. They are large enough to subsample, have several stripes and grow their vocabulary.

To pin a new recipe N, once: python tests/recipe_runs.py N
"""

import json
import os
import pickle
import sys
import zlib
from pathlib import Path

import numpy as np
from gensim.utils import simple_preprocess
from support import DATA, LEE

from gensim_glove import Cooccurrence, GloVe

NEWS = [simple_preprocess(story) for story in Path(LEE).read_text(encoding="utf-8").splitlines()]
FIRST, LATER = NEWS[:150], NEWS[150:]
STORED = {"vector_size": 8, "min_count": 25, "window": 2}  # Keeps the files small.


def grow(model):
    model.build_vocab(LATER, update=True)
    model.train(LATER, total_examples=len(LATER), epochs=2)
    return model


def tune(**recipe):
    return GloVe(FIRST, pretrained=GloVe(NEWS[::2], **STORED, **recipe).wv, **STORED, **recipe)


def lock(**recipe):
    model = GloVe(FIRST, **STORED, **recipe)
    model.wv.vectors[::3] *= 2
    model.wv.vectors_lockf = np.arange(len(model.wv), dtype=np.float32) % 3 / 2
    return grow(model)


def add_many(**recipe):
    """Thousands of known words meet new ones, and others are absent."""
    model = GloVe(NEWS[:280], vector_size=8, min_count=1, epochs=1, **recipe)
    model.build_vocab(NEWS[30:], update=True)
    model.train(NEWS[30:], total_examples=270, epochs=1)
    return model


def from_matrix(**recipe):
    counts = GloVe(**STORED, **recipe).count(NEWS)
    return GloVe(cooccurrence=Cooccurrence.from_scipy(7 * counts.to_scipy(), counts.index_to_key), **recipe)


def from_much_text(**recipe):
    """The counts stand for 120M tokens, and some are small."""
    (counter := GloVe(**STORED, **recipe)).build_vocab(NEWS)
    counts = counter.count(FIRST)
    for _ in range(12):
        counts = counts + counts
    return GloVe(cooccurrence=counts + counter.count(LATER), vector_size=24, **recipe)


RUNS = {
    "defaults": lambda **recipe: GloVe(NEWS, **recipe),
    "paper": lambda **recipe: GloVe.paper(NEWS[:60], vector_size=10, **recipe),
    "wide paper": lambda **recipe: GloVe.paper(NEWS[:20], vector_size=300, min_count=20, window=30, **recipe),
    "coordinates": lambda **recipe: GloVe(FIRST, adagrad="coordinate", **STORED, **recipe),
    "one-sided": lambda **recipe: GloVe(FIRST, symmetric=False, **STORED, **recipe),
    "many words": lambda **recipe: GloVe(NEWS, vector_size=8, min_count=1, epochs=1, **recipe),
    "grown": lambda **recipe: grow(GloVe(FIRST, **STORED, **recipe)),
    "tuned": lambda **recipe: grow(tune(**recipe)),
    "locked": lock,
    "matrix": from_matrix,
    "few words": lambda **recipe: GloVe(FIRST, vector_size=8, min_count=250, **recipe),
    "many added": add_many,
    "much text": from_much_text,
}


def summary(model):
    """A checksum of every bit, and some values for CPUs that round differently."""
    vectors = model.wv.vectors
    parts = vectors, model.context_vectors, model.word_biases, model.context_biases
    return {
        "crc32": zlib.crc32(b"".join(part.tobytes() for part in parts)),
        "values": vectors[:: len(vectors) // 8, :3].round(4).astype(float).round(4).tolist(),
        "losses": np.round(model.loss_history, 6).tolist(),
    }


def pin(folder, **recipe):
    os.environ["GENSIM_GLOVE_KERNEL"] = "portable"
    folder.mkdir(parents=True)
    lines = (f"{json.dumps(name)}: {json.dumps(summary(run(**recipe)))}" for name, run in RUNS.items())
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
    models = {"grown": GloVe(FIRST, **STORED, **recipe), "tuned": tune(**recipe)}
    for name, model in models.items():
        model.lifecycle_events = None  # They describe the machine.
        model.save(folder / f"{name}.model", sep_limit=0 if name == "tuned" else 10**9)
    GloVe(FIRST, **STORED, **recipe, epochs=2, checkpoint=folder / "checkpoint")
    counts = GloVe(**STORED, **recipe).count(FIRST)
    counts.save(folder / "first.counts")
    (folder / "first.pickle").write_bytes(pickle.dumps(counts))


if __name__ == "__main__":
    pin(DATA / "recipes" / sys.argv[1], recipe=int(sys.argv[1]))
