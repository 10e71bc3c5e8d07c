"""Chinese reviews split by `tokenize`, by jieba and into single characters: speed, classification and neighbours.

It needs jieba. Features are learnt from four fifths of the reviews, and scored on the rest. jieba's punctuation is left
out, as `tokenize` leaves it out.
"""

import argparse
from pathlib import Path
from statistics import mean

import harness
import jieba
import regex
from classification import accuracy, features, timed
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import Normalizer, StandardScaler

from gensim_glove import Documents, tokenize
from gensim_glove.sklearn import GloVeVectorizer

REVIEWS = "datasets/online_shopping_10_cats/online_shopping_10_cats.zip"
ASKED = "早餐", "屏幕", "便宜", "失望"  # breakfast, screen, cheap, disappointed
HAS_LETTER = regex.compile(r"[\p{L}\p{N}]").search
TOKENIZERS = {
    "tokenize": tokenize,
    "jieba": lambda text: list(filter(HAS_LETTER, jieba.cut(text.lower()))),
    "single characters": regex.compile(r"\p{Han}|[[\p{L}\p{N}]--\p{Han}]+", regex.VERSION1).findall,
    "whole clauses": regex.compile(r"[\p{L}\p{N}]+").findall,
}


def read(data):
    """The texts, and for each its product and whether it is favourable. Copies would be in both parts of the split."""
    products, verdicts = (
        Documents(data / REVIEWS, "review", labels=column, tokenizer=lambda text: [text]) for column in ("cat", "label")
    )
    labels = dict(zip(map("".join, products), zip(products.labels, verdicts.labels)))
    return list(labels), list(labels.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the repository SophonPlus/ChineseNlpCorpus")
    parser.add_argument("--seeds", type=int, default=1)
    options = parser.parse_args()
    texts, labels = read(options.data)
    harness.print_machine()
    print(f"{len(texts):,} reviews of {sum(map(len, texts)):,} characters")
    harness.print_header("split by", "tokens", "thousand a CPU second", "words", "product", "sentiment", *ASKED)
    for name, tokenizer in TOKENIZERS.items():
        tokenizer(texts[0])  # It loads its dictionary.
        documents, seconds = timed(list, map(tokenizer, texts))
        train, test, train_labels, test_labels = train_test_split(documents, labels, test_size=0.2, random_state=0)
        tasks, scores = list(zip(zip(*train_labels), zip(*test_labels))), []
        for seed in range(1, options.seeds + 1):
            both = features(vectorizer := GloVeVectorizer(seed=seed, workers=1), train, test)
            scores.append([accuracy(*both, *task, [Normalizer, StandardScaler], [0.01, 0.1]) for task in tasks])
        wv, n_tokens = vectorizer.vectors_, sum(map(len, documents))
        nearest = [" ".join(dict(wv.most_similar(word, topn=4))) if word in wv else "-" for word in ASKED]
        harness.print_row(name, n_tokens, round(n_tokens / seconds / 1000), len(wv), *map(mean, zip(*scores)), *nearest)


if __name__ == "__main__":
    main()
