"""Carry vectors from Wikipedia over to Australian news, whose names they have never seen."""

from gensim.parsing.preprocessing import preprocess_string
from gensim.test.utils import datapath

from gensim_glove import GloVe

# For vectors worth tuning, use load_vectors("glove.6B.zip", member="glove.6B.100d.txt").
general = GloVe(corpus_file=datapath("head500.noblanks.cor"), epochs=10).wv

with open(datapath("lee_background.cor"), encoding="utf-8") as stories:
    news = [preprocess_string(story) for story in stories]  # Stemmed, as those articles are.

tuned = GloVe(news, pretrained=general, anchor=0.1, keep_pretrained=True, epochs=10).wv

new_words = [word for word in tuned.index_to_key if word not in general]
print(f"{len(general):,} words before, and {len(new_words):,} new ones")
for word in new_words[:5]:
    print(f"{word}:", *(neighbor for neighbor, _ in tuned.most_similar(word, topn=6)))
