"""Counts that are small enough to check on paper, and the vectors that an SVD makes of them."""

from gensim_glove import Cooccurrence, relatives

counts = Cooccurrence.from_corpus(["I love NLP".split(), "I love to make videos".split()], window=1, min_count=1)
print(f"X[I, love] = {counts['I', 'love']:g}\n")

sentences = [text.split() for text in ("I like deep learning", "I like NLP", "I enjoy flying")]
counts = Cooccurrence.from_corpus(sentences, window=1, min_count=1)
vectors = relatives.svd(counts, vector_size=2, singular_power=1)

print(" " * 9, *(f"{word:>8}" for word in counts), "   SVD")
for word in counts:
    print(f"{word:9}", *(f"{count:8g}" for count in counts.row(word)), *(f"{x:6.2f}" for x in vectors[word]))
