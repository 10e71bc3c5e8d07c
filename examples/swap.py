"""The one-line swap, on the Wikipedia articles that gensim ships."""

from gensim.corpora import WikiCorpus
from gensim.test.utils import datapath

from gensim_glove import GloVe  # was: from gensim.models import Word2Vec

dump = datapath("enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2")

if __name__ == "__main__":  # WikiCorpus starts processes.
    print("Reading the articles")
    articles = list(WikiCorpus(dump, dictionary={}).get_texts())

    print("Training")
    model = GloVe(articles, vector_size=100, window=5, min_count=5, epochs=20)  # was: Word2Vec(...)

    print(f"{model.corpus_total_words:,} words of text, {len(model.wv):,} vectors")
    for word in "january", "three", "moon", "oil", "language":
        print(f"{word}:", *(neighbor for neighbor, _ in model.wv.most_similar(word, topn=6)))
