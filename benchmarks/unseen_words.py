"""Vectors from spelling, for words that were taken out of the text. It needs no labels, so any language will do.

    python benchmarks/unseen_words.py novels5m.txt --keep FOLDER

1,000 words with 20 to 200 uses are hidden. A method trains on the rest, and names the ten nearest to each among the
words with 20 uses or more. A judge that has read the whole text, and knows no spelling, scores them by its own cosine.
Either judge may favour its own family of methods, so there is one of each.
"""

import tempfile
from collections import Counter
from pathlib import Path

import harness
import numpy as np
from gensim.matutils import unitvec
from gensim.models import FastText, KeyedVectors, Word2Vec

from gensim_glove import GloVe

SKIP_GRAM = {"sg": 1, "sample": 1e-4, "alpha": 0.05}
N_HIDDEN, FEWEST_USES, MOST_USES = 1000, 20, 200


def hide_words(corpus, rest):
    """Return the hidden words and the candidates for their neighbours."""
    lines = Path(corpus).read_text(encoding="utf-8").splitlines()
    uses = Counter(word for line in lines for word in line.split())
    possible = sorted(word for word, count in uses.items() if FEWEST_USES <= count <= MOST_USES and word.isalpha())
    hidden = dict.fromkeys(np.random.default_rng(0).choice(possible, N_HIDDEN, replace=False).tolist())
    with open(rest, "w", encoding="utf-8") as out:
        for line in lines:
            print(*(word for word in line.split() if word not in hidden), file=out)
    return list(hidden), [word for word, count in uses.items() if count >= FEWEST_USES and word not in hidden]


def kept(path, train):
    if not path.exists():
        train().wv.save(str(path))
    return KeyedVectors.load(str(path))


def cosines(vectors, hidden, candidates, is_centred=False):
    origin = vectors[candidates].mean(axis=0) * is_centred
    first, second = (np.array([unitvec(row) for row in vectors[words] - origin]) for words in (hidden, candidates))
    return first @ second.T


def main():
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--keep", type=Path, help="a folder for gensim's vectors of this text, which take long")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, rest = options.keep or Path(scratch), f"{scratch}/rest.txt"
        folder.mkdir(exist_ok=True)
        words = hide_words(options.corpus, rest)
        whole, without = ({"corpus_file": path, "workers": options.workers} for path in (options.corpus, rest))
        judges = {
            "skip-gram": kept(folder / "skip-gram.kv", lambda: Word2Vec(**whole, **SKIP_GRAM)),
            "GloVe": GloVe(**whole).wv,
        }
        methods = {
            "GloVe(subwords=True)": GloVe(**without, subwords=True).wv,
            "FastText": kept(folder / "fasttext.kv", lambda: FastText(**without, **SKIP_GRAM)),
        }
    truths = [cosines(judge, *words, is_centred=True) for judge in judges.values()]
    harness.print_header("100 x the mean cosine", *(f"by {name}" for name in judges))
    for name, vectors in methods.items():
        nearest = np.argpartition(-cosines(vectors, *words), 10)[:, :10]
        harness.print_row(name, *(100 * float(np.take_along_axis(truth, nearest, 1).mean()) for truth in truths))


if __name__ == "__main__":
    main()
