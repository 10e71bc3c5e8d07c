"""Try dimensions and windows. Each window is counted once, and its counts serve every dimension.

Pass a corpus, a sentence a line. The default is gensim's sample of stemmed Wikipedia, too small for high scores.
"""

import sys

from gensim.test.utils import datapath

from gensim_glove import GloVe
from gensim_glove.evaluate import evaluate_similarity

corpus = sys.argv[1] if len(sys.argv) > 1 else datapath("head500.noblanks.cor")

print("window  dimensions  WordSim-353")
for window in 2, 10:
    counts = GloVe(window=window).count(corpus_file=corpus)
    for vector_size in 25, 100:
        score = evaluate_similarity(GloVe(cooccurrence=counts, vector_size=vector_size).wv, "wordsim353")
        print(f"{window:6}  {vector_size:10}  {100 * score.spearman:11.1f}")
