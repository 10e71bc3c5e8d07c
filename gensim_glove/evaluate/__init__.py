"""Score any ``KeyedVectors`` as the GloVe paper does: analogies, word similarity and named entities."""

from gensim_glove.evaluate._analogies import Accuracy, AnalogyResult, evaluate_analogies
from gensim_glove.evaluate._ner import NerResult, evaluate_ner
from gensim_glove.evaluate._report import Evaluation, evaluate
from gensim_glove.evaluate._similarity import SimilarityResult, evaluate_similarity

__all__ = [
    "Accuracy",
    "AnalogyResult",
    "Evaluation",
    "NerResult",
    "SimilarityResult",
    "evaluate",
    "evaluate_analogies",
    "evaluate_ner",
    "evaluate_similarity",
]
