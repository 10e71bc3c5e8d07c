"""What a difference consists of: neighbours and quotations."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gensim_glove._base.arrays import unit_rows
from gensim_glove._base.text_table import printable
from gensim_glove.groups._concordance import Concordance
from gensim_glove.groups._text import Spans

_QUOTED_TOKENS = 8  # on either side


@dataclass(frozen=True, repr=False)
class Explanation:
    """One word in each group that uses it in at least three documents or clusters. It prints as text.

    Attributes
    ----------
    word : str
    neighbors : dict
        By label, pairs of a word and its cosine, from the words that are common in the documents.
    uses : dict
        By label, pairs of a document's number and a passage, each from another document or cluster. They are the most
        extreme uses, not typical ones.
    """

    word: Any
    neighbors: dict[Any, list[tuple[Any, float]]]
    uses: dict[Any, list[tuple[int, str]]]

    def __repr__(self) -> str:
        lines = []
        for group, neighbors in self.neighbors.items():
            lines.append(f"{self.word} in {group}: {', '.join(str(word) for word, _ in neighbors)}")
            lines.extend(f"  {document:>6}  {passage}" for document, passage in self.uses[group])
        return "\n".join(map(printable, lines))


def explain(concordance: Concordance, word: Any, topn: int, n_uses: int) -> Explanation:
    text, wv = concordance.text, concordance.induce.wv
    word, members = text.named(word)
    sample, _ = concordance.sample(members)
    candidates = concordance.common_words[~np.isin(concordance.common_words, concordance.induce._own_indices(members))]
    directions, spans = unit_rows(wv.vectors[candidates]), text.find(members)
    sums, weights, group_of_use, cluster_of_use = concordance.each_use(members, spans)

    neighbors, uses = {}, {}
    for number, group in sample.by_group().items():
        label, cosines = text.groups[number], directions @ unit_rows(group.mean)
        nearest = np.argsort(-cosines, kind="stable")[:topn]
        neighbors[label] = [(wv.index_to_key[candidates[at]], float(cosines[at])) for at in nearest]
        # What each use adds to the group's distance from the mean of all.
        away = group.mean - sample.mean
        own = np.flatnonzero(group_of_use == number)
        ranked = own[np.argsort(weights[own] * (sample.mean @ away) - sums[own] @ away, kind="stable")]
        best = ranked[np.sort(np.unique(cluster_of_use[ranked], return_index=True)[1])[:n_uses]]
        uses[label] = [_quote(concordance, spans, at) for at in best]
    return Explanation(word, neighbors, uses)


def _quote(concordance: Concordance, spans: Spans, at: int) -> tuple[int, str]:
    text, (start, stop, document) = concordance.text, (int(column[at]) for column in spans)
    low, high = text.bounds[document : document + 2]
    limits = (max(start - _QUOTED_TOKENS, low), start), (start, stop), (stop, min(stop + _QUOTED_TOKENS, high))
    before, use, after = (" ".join(map(str, text.between(*part))) for part in limits)
    return document, f"{before} [{use}] {after}".strip()
