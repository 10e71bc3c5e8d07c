"""nDCG@10 and CPU seconds of DocGloVe and its peers, each of which sees the collection alone.

A collection is a folder with documents.tsv and queries.tsv, whose lines hold a name and a text, and perhaps qrels.tsv
(query, document, gain). Without that, the names are labels, and a document is relevant if it has the query's label.
A folder with 20news-bydate-train and 20news-bydate-test will also do: 1,500 test posts are its queries.

The peers need: pip install scikit-learn bm25s onnxruntime model2vec
"""

import argparse
import time
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import harness
import numpy as np
import psutil
from gensim.models.doc2vec import Doc2Vec, TaggedDocument
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

import gensim_glove
from gensim_glove import Documents, tokenize

TOP = 10


def rows_of(path):
    return [line.split("\t") for line in path.read_text(encoding="utf-8").rstrip("\n").split("\n")]


def posts_in(folder):
    return [(post.parent.name, post.read_text(encoding="latin-1")) for post in sorted(folder.glob("*/*"))]


def collection(folder):
    """Documents, queries, and gains of shape (n_queries, n_documents)."""
    if (folder / "20news-bydate-train").exists():
        documents, tests = (posts_in(folder / f"20news-bydate-{split}") for split in ("train", "test"))
        queries = [tests[at] for at in np.random.default_rng(0).permutation(len(tests))[:1500]]
    else:
        documents, queries = rows_of(folder / "documents.tsv"), rows_of(folder / "queries.tsv")
    (names, documents), (asked, queries) = zip(*documents), zip(*queries)
    if (folder / "qrels.tsv").exists():
        judged = {(query, name): int(gain) for query, name, gain in rows_of(folder / "qrels.tsv")}
        gains = np.array([[judged.get((query, name), 0) for name in names] for query in asked], "f4")
    else:
        gains = np.equal.outer(np.array(asked, object), np.array(names, object)).astype("f4")
    return list(documents), [query for query, row in zip(queries, gains) if row.any()], gains[gains.any(axis=1)]


def ndcg(scores, gains):
    discounts, top = 1 / np.log2(np.arange(TOP) + 2), np.argsort(-scores, axis=1, kind="stable")[:, :TOP]
    return 100 * np.mean(np.take_along_axis(gains, top, 1) @ discounts / (-np.sort(-gains)[:, :TOP] @ discounts))


# Each method takes the documents, and returns a function from queries to their scores for every document.


def by_cosine(vectors, embed):
    return lambda queries: (embed(queries), vectors)


def doc_glove(documents, seed):
    model = gensim_glove.DocGloVe(documents, workers=1, seed=seed)
    return by_cosine(model.dv.vectors, model.infer_vectors)


def exported(documents, seed):
    from model2vec import StaticModel

    with TemporaryDirectory() as folder:
        terms = gensim_glove.DocGloVe(documents, workers=1, seed=seed).term_vectors
        gensim_glove.save_vectors(terms, path := Path(folder, "terms.model2vec"))
        encode = partial(StaticModel.from_pretrained(path).encode, max_length=None)
        return by_cosine(encode(documents), encode)


def doc_glove_search(documents, seed):
    model = gensim_glove.DocGloVe(documents, workers=1, seed=seed)

    def score(queries):
        scores = np.zeros((len(queries), len(documents)), "f4")
        for row, query in zip(scores, queries):
            for rank, (tag, _) in enumerate(model.search(query, TOP)):
                row[tag] = TOP - rank
        return scores

    return score


def doc2vec(documents, seed):
    tagged = [TaggedDocument(tokens, [tag]) for tag, tokens in enumerate(Documents(documents))]
    model = Doc2Vec(tagged, dm=0, epochs=20, min_count=2, workers=1, seed=seed)
    return by_cosine(model.dv.vectors, lambda queries: [model.infer_vector(tokenize(query)) for query in queries])


def tf_idf(documents, seed):
    weighting = TfidfVectorizer(analyzer=tokenize, sublinear_tf=True)
    weights = weighting.fit_transform(documents)
    return lambda queries: (weighting.transform(queries) @ weights.T).toarray()


def lsi(documents, seed):
    weighting, svd = TfidfVectorizer(analyzer=tokenize, sublinear_tf=True), TruncatedSVD(100, random_state=seed)
    vectors = svd.fit_transform(weighting.fit_transform(documents))
    return by_cosine(vectors, lambda queries: svd.transform(weighting.transform(queries)))


def stemmed_bm25s(documents, seed):
    import bm25s
    import Stemmer

    options = {"stopwords": "en", "stemmer": Stemmer.Stemmer("english"), "show_progress": False}
    index = bm25s.BM25()
    index.index(bm25s.tokenize(documents, **options), show_progress=False)

    def score(queries):
        stems = bm25s.tokenize(queries, return_ids=False, **options)
        return np.array([index.get_scores(query) if query else np.zeros(len(documents)) for query in stems])

    return score


def mini_lm(documents, seed):
    import onnxruntime
    from huggingface_hub import hf_hub_download
    from tokenizers import Tokenizer

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    network = onnxruntime.InferenceSession(hf_hub_download("Xenova/all-MiniLM-L6-v2", "onnx/model.onnx"), options)
    tokenizer = Tokenizer.from_file(hf_hub_download("Xenova/all-MiniLM-L6-v2", "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.enable_truncation(256)  # As sentence-transformers does.

    def embed_one(text):
        ids = np.array([tokenizer.encode(text).ids])
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return network.run(None, inputs)[0][0].mean(axis=0)

    return by_cosine(list(map(embed_one, documents)), lambda queries: list(map(embed_one, queries)))


METHODS = {
    "dv": doc_glove,
    "search": doc_glove_search,
    "Model2Vec": exported,
    "Doc2Vec": doc2vec,
    "LSI": lsi,
    "TF-IDF": tf_idf,
    "bm25s": stemmed_bm25s,
    "MiniLM": mini_lm,
}


def timed(function, *args, **kwargs):
    start = time.process_time()
    return function(*args, **kwargs), time.process_time() - start


def measure(method, documents, queries, gains, seed):
    """For vectors, the seconds for the queries are those of inference alone."""
    score, training = timed(METHODS[method], documents, seed)
    scores, asking = timed(score, queries)
    if isinstance(scores, tuple):
        scores = normalize(scores[0]) @ normalize(scores[1]).T
    return ndcg(scores, gains), training, asking


def write_short_documents(corpus, path, n_documents, n_words=15):
    with open(corpus, encoding="utf-8") as lines, open(path, "w", encoding="utf-8") as table:
        words = (word for line in lines for word in line.split())
        table.write("text\n")
        table.writelines(" ".join(row) + "\n" for _, row in zip(range(n_documents), zip(*[words] * n_words)))


def at_scale(table, memory):
    before = psutil.Process().memory_info().rss
    model, seconds = timed(gensim_glove.DocGloVe, Documents(table), memory=memory, workers=1)
    peak, sizes = harness.peak_bytes() - before, model.estimate_memory()
    queries = [" ".join(tokens[:8]) for tokens, _ in zip(Documents(table), range(41))]
    searching = median(timed(model.search, query)[1] for query in queries)
    comparing = median(timed(model.dv.most_similar, [model.infer_vector(query)])[1] for query in queries)
    vectors = sum(sizes[part] for part in ("doctag_syn0", "term_vectors", "vectors", "word_vectors", "context_vectors"))
    groups, grouping = timed(model.duplicate_groups)
    return {
        "documents": len(model.dv),
        "CPU seconds": seconds,
        "peak MB": peak / 1e6,
        "vectors": vectors / 1e6,
        "index": sizes["index"] / 1e6,
        "search, ms": 1000 * searching,
        "most_similar, ms": 1000 * comparing,
        "groups of duplicates": len(groups),
        "their CPU seconds": grouping,
        "peak MB with them": (harness.peak_bytes() - before) / 1e6,
        "add, s": timed(model.add_documents, queries[:1])[1],
        "remove, s": timed(model.remove_documents, [0])[1],
        "next search, s": timed(model.search, queries[0])[1],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("collections", nargs="*", type=Path)
    parser.add_argument("--methods", nargs="+", default=list(METHODS), choices=METHODS)
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--scale", metavar="CORPUS", help="also cut this text into a million documents of 15 words")
    parser.add_argument("--memory", default="200MB", help="for --scale")
    options = parser.parse_args()
    harness.print_machine()
    if options.scale:  # First, since a new process inherits the peak of this one.
        with TemporaryDirectory() as folder:
            write_short_documents(options.scale, table := Path(folder, "short.csv"), 1_000_000)
            figures = harness.in_fresh_process(at_scale, table, options.memory)
        harness.print_header(*figures)
        harness.print_row(*figures.values())
    harness.print_header("collection", "method", "nDCG@10", "CPU seconds to train", "for the queries")
    for folder in options.collections:
        data = collection(folder)
        for method in options.methods:
            quality, *seconds = np.mean([measure(method, *data, seed + 1) for seed in range(options.seeds)], axis=0)
            harness.print_row(folder.name, method, float(quality), *(f"{each:.2f}" for each in seconds))


if __name__ == "__main__":
    main()
