"""Fine-tune general vectors on a small domain: the 300 Australian news stories of gensim's Lee corpus.

To measure how well new words are placed, some of the domain's words are withheld from the general vectors. A withheld
word's "placement" is its mean cosine, in the general vectors, to the ten words that the new model puts nearest to it.
"""

from statistics import mean

import harness
import numpy as np
from gensim.test.utils import datapath
from gensim.utils import simple_preprocess

from gensim_glove import GloVe
from gensim_glove.evaluate import evaluate_similarity


def similarity(vectors, pairs):
    return 100 * mean(evaluate_similarity(vectors, file).spearman for file in pairs)


def placement(vectors, general, withheld, others):
    nearest = (np.argsort(vectors.distances(word, others))[:10] for word in withheld)
    return mean(general.similarity(word, others[at]).item() for word, row in zip(withheld, nearest) for at in row)


def main():
    options = harness.parser(__doc__).parse_args()
    with open(datapath("lee_background.cor"), encoding="utf-8") as stories:
        domain = [simple_preprocess(story) for story in stories]
    general = GloVe(corpus_file=options.corpus, workers=options.workers).wv
    scratch = GloVe(domain).wv
    shared = [word for word in scratch.index_to_key if word in general]
    withheld = shared[200:1000:10]
    others = [word for word in shared if word not in withheld]
    reduced = general.vectors_for_all([word for word in general.index_to_key if word not in withheld])

    def row(name, whole, without_withheld):
        everywhere = "-" if whole is scratch else similarity(whole, options.pairs)
        within = similarity(whole.vectors_for_all(shared), options.pairs)
        harness.print_row(name, everywhere, within, f"{placement(without_withheld, general, withheld, others):.2f}")

    def tune(pretrained, **arguments):
        return GloVe(domain, pretrained=pretrained, keep_pretrained=True, **arguments).wv

    tuned = tune(general)
    harness.print_header("", "similarity, all pairs", "pairs within the domain's words", "placement")
    row("general vectors", general, general)
    row("from scratch", scratch, scratch)
    row("anchor=0", tune(general, anchor=0), tune(reduced, anchor=0))
    row("the default anchor", tuned, tune(reduced))
    row("anchor=1", tune(general, anchor=1), tune(reduced, anchor=1))
    print("\nThe domain's most frequent new words:")
    for word in [word for word in scratch.index_to_key if word not in general][:8]:
        print(f"  {word}:", *(key for key, _ in tuned.most_similar(word, topn=6)))


if __name__ == "__main__":
    main()
