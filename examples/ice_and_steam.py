"""The observation behind GloVe: ratios of probabilities tell two words apart, and cancel what they share.

Pass a large corpus, a sentence a line, to see it on real text.
"""

import sys

from gensim_glove import Cooccurrence
from gensim_glove.explore import probability_ratios

TEXT = """
ice is solid water
cold water turns to solid ice
solid ice floats on water
dry ice turns to gas
steam is water as a gas
hot water turns to steam and steam is a gas
steam is a hot gas
steam is never solid
ice is in fashion
steam is in fashion
"""

if len(sys.argv) > 1:
    counts = Cooccurrence.from_corpus(corpus_file=sys.argv[1])
else:
    counts = Cooccurrence.from_corpus([line.split() for line in TEXT.splitlines()], min_count=1)

print(probability_ratios(counts, "ice", "steam", ["solid", "gas", "water", "fashion"]))
print("\nThe most telling contexts:")
print(probability_ratios(counts, "ice", "steam", topn=3))
