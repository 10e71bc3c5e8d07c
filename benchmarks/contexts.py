"""How near ALaCarte puts a word to its trained vector, from a few uses in text that neither has seen.

Vectors and map are made from the first three quarters of the corpus. For words of rank 5,000 to 15,000, single uses
are drawn from ten different lines of the rest. The figure is the median rank of the word's own vector, among all, by
cosine to the induced one.
"""

import time
from collections import defaultdict
from pathlib import Path

import harness
import numpy as np

from gensim_glove import GloVe
from gensim_glove.contexts import ALaCarte

N_USES = 1, 3, 10
REACH = 12  # The lines have no punctuation; a sentence is taken to be so many words on either side.


def draw_sentences(lines, words):
    random, found = np.random.default_rng(0), defaultdict(list)
    for line in lines:
        for word in words.intersection(line):
            at = line.index(word)
            after = [token for token in line[at + 1 : at + 1 + REACH] if token != word]
            found[word].append(line[max(at - REACH, 0) : at + 1] + after)
    enough = sorted(word for word in found if len(found[word]) >= max(N_USES))
    return {word: [found[word][at] for at in random.permutation(len(found[word]))[: max(N_USES)]] for word in enough}


def median_ranks(wv, embed, sentences):
    units = wv.get_normed_vectors()
    for n_uses in N_USES:
        cosines = np.array([embed(word, uses[:n_uses]) for word, uses in sentences.items()], np.float32) @ units.T
        own = cosines[np.arange(len(cosines)), [wv.key_to_index[word] for word in sentences]]
        yield round(np.median((cosines >= own[:, None]).sum(axis=1)))


def main():
    parser = harness.parser(__doc__, scored=False)
    parser.add_argument("--method", choices=harness.TRAINERS, default="GloVe", help="what trains the vectors")
    options = parser.parse_args()
    lines = Path(options.corpus).read_text(encoding="utf-8").splitlines()
    cut, shared = len(lines) * 3 // 4, {}
    text = [[shared.setdefault(token, token) for token in line.split()] for line in lines[:cut]]
    started = time.perf_counter()
    wv = harness.TRAINERS[options.method](sentences=text, workers=options.workers).wv
    trained = time.perf_counter()
    from_text = ALaCarte.fit(wv, text, workers=options.workers)
    share = (time.perf_counter() - trained) / (trained - started)
    from_counts = ALaCarte.fit(wv, cooccurrence=GloVe(workers=options.workers).count(text))
    sentences = draw_sentences(map(str.split, lines[cut:]), set(wv.index_to_key[5000:15000:10]))

    def plain_mean(word, uses):
        return wv.get_mean_vector([token for use in uses for token in use if token != word])

    harness.print_machine()
    print(f"{len(sentences)} words among {len(wv):,}. Fitting the map took {share:.2f} of the time of training.")
    harness.print_header("median rank, from so many uses", *N_USES)
    harness.print_row("ALaCarte, fitted to text", *median_ranks(wv, from_text.embed, sentences))
    harness.print_row("ALaCarte, fitted to the model's counts", *median_ranks(wv, from_counts.embed, sentences))
    harness.print_row("the mean of the other words", *median_ranks(wv, plain_mean, sentences))


if __name__ == "__main__":
    main()
