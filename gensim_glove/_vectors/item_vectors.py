"""gensim's `KeyedVectors` for keys that are not words."""

from collections.abc import Hashable, Iterable
from numbers import Integral, Real
from pydoc import locate
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.pickles import Reduced

Ranking = list[tuple[Hashable, float]] | NDArray[np.float32]  # Without `topn`, the score of every key.
_MARK = "_has_exact_keys"


class ItemVectors(KeyedVectors):
    """gensim takes a number that is no key for a row, and a tuple for several keys. Here each is one key, or missing.

    It is saved as its base, which needs only gensim. A pickle gives this class where it can be imported.
    """

    def get_index(self, key: Hashable, default: int | None = None) -> int:
        if (index := self.key_to_index.get(key, default)) is None:
            hint = f", but {str(key)!r} is" if str(key) in self.key_to_index else ""
            raise KeyError(f"Key {key!r:.200} not present{hint}")
        return index

    def __getitem__(self, key_or_keys: Any) -> NDArray[np.float32]:
        return self.get_vector(key_or_keys) if self._is_one(key_or_keys) else super().__getitem__(key_or_keys)

    def most_similar(self, positive: Any = None, negative: Any = None, *args: Any, **kwargs: Any) -> Ranking:
        """As gensim's. In a list, ``(key, weight)`` keeps its meaning, unless that pair could be a key."""
        self.fill_norms()
        by_row = self._sharing(KeyedVectors, key_to_index={})
        return by_row.most_similar(self._weighted(positive, 1), self._weighted(negative, -1), *args, **kwargs)

    def most_similar_cosmul(
        self, positive: Any = None, negative: Any = None, topn: int | None = 10, restrict_vocab: int | None = None
    ) -> Ranking:
        terms = self._listed(positive), self._listed(negative)
        asked = {term for side in terms for term in side if not isinstance(term, np.ndarray)}
        vectors = ([t if isinstance(t, np.ndarray) else self.get_vector(t, norm=True) for t in side] for side in terms)
        found = super().most_similar_cosmul(*vectors, topn and topn + len(asked), restrict_vocab)
        return [pair for pair in found if pair[0] not in asked][:topn] if topn else found

    def distances(self, word_or_vector: Any, other_words: Iterable[Hashable] = ()) -> NDArray[np.float32]:
        return super().distances(self[word_or_vector] if self._is_one(word_or_vector) else word_or_vector, other_words)

    def vectors_for_all(
        self, keys: Iterable[Hashable], allow_inference: bool = True, copy_vecattrs: bool = False
    ) -> "ItemVectors":
        rows = {key: self.key_to_index[key] for key in keys if key in self.key_to_index}
        chosen, indices = ItemVectors(self.vector_size, dtype=self.vectors.dtype), list(rows.values())
        chosen.add_vectors(list(rows), self.vectors[indices])
        chosen.expandos = {name: values[indices] for name, values in self.expandos.items() if copy_vecattrs}
        return chosen

    def save_word2vec_format(self, *args: Any, **kwargs: Any) -> None:
        """gensim would write twice any first keys that equal their rows' numbers."""
        names = list(map(str, self.index_to_key))
        spelled = self._sharing(KeyedVectors, index_to_key=names, key_to_index=dict(zip(names, range(len(names)))))
        if len(spelled.key_to_index) < len(names):
            raise ValueError("Two keys are written the same, such as 7 and '7'. Rename one, or call save.")
        spelled.save_word2vec_format(*args, **kwargs)

    def as_plain(self) -> KeyedVectors:
        """In gensim's own class, with a mark for `with_exact_keys`. The arrays are shared."""
        return self._sharing(KeyedVectors, **{_MARK: True})

    def save(self, *args: Any, **kwargs: Any) -> None:
        self.as_plain().save(*args, **kwargs)

    def __reduce__(self) -> Any:
        module_or_none = Reduced(locate, (__name__,))
        kind = Reduced(getattr, (module_or_none, "ItemVectors", KeyedVectors))
        return object.__new__, (kind,), vars(self.as_plain())

    def __copy__(self) -> "ItemVectors":
        return self._sharing(ItemVectors)

    def _sharing(self, kind: type, **changes: Any) -> Any:
        twin: Any = object.__new__(kind)
        twin.__dict__ = vars(self) | changes
        return twin

    def _is_one(self, value: Any) -> bool:
        if isinstance(value, tuple) and all(isinstance(key, str) for key in self.index_to_key):
            return False  # As zip gives them.
        is_several = isinstance(value, Iterable) and not isinstance(value, str | bytes | tuple | frozenset)
        return not is_several or isinstance(value, Hashable) and value in self.key_to_index

    def _listed(self, terms: Any) -> list[Any]:
        if terms is None:
            return []
        is_vector = isinstance(terms, np.ndarray) and terms.ndim == 1
        return [terms] if is_vector or self._is_one(terms) else list(terms)

    def _weighted(self, terms: Any, sign: float) -> list[tuple[Any, float]]:
        pairs = (term if self._has_weight(term) else (term, sign) for term in self._listed(terms))
        return [(term if isinstance(term, np.ndarray) else self.get_index(term), weight) for term, weight in pairs]

    def _has_weight(self, term: Any) -> bool:
        if not isinstance(term, tuple | list) or len(term) != 2 or not isinstance(term[1], Real):
            return False
        if isinstance(term, list) or isinstance(term[0], np.ndarray):
            return True
        if term in self.key_to_index:
            return False
        # Where pairs of integers are keys, one more such pair is a missing key.
        return not isinstance(term[1], Integral) or not any(isinstance(key, tuple) for key in self.index_to_key)


def with_exact_keys(vectors: KeyedVectors, digits_too: bool = False) -> KeyedVectors:
    """Turn plain `KeyedVectors` into `ItemVectors`, in place, if they were saved as such or a key is no word.

    Numbers that a table or a corpus file has are strings. With `digits_too`, keys that are all such are no words.
    """
    keys = vectors.key_to_index  # Doc2Vec leaves integer tags out of it, and does mean rows by them.
    if type(vectors) is not KeyedVectors or not 0 < len(keys) == len(vectors):
        return vectors
    are_strings = all(issubclass(kind, str) for kind in set(map(type, keys)))
    if vars(vectors).pop(_MARK, False) or not are_strings or digits_too and all(map(str.isdecimal, keys)):
        vectors.__class__ = ItemVectors
    return vectors
