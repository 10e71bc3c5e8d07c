"""What a model keeps of its documents: their tags, how often each has each word, and perhaps their first words."""

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from itertools import compress, count, starmap
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray
from scipy import sparse

from gensim_glove._documents import sources
from gensim_glove._documents.bags import Bags, bags_of, counts_by_word
from gensim_glove._tables.values import Content
from gensim_glove._text.analysis import analyzer_for
from gensim_glove._text.phrases import pruned, united
from gensim_glove._text.reading import Analyzer
from gensim_glove._text.vocabulary import numbered
from gensim_glove._text.words import as_utf8

Integers = NDArray[np.integer]

_MOST_ROWS_PER_NUMBER = 4  # Beyond this, integer tags are keys and not rows.
_LONGEST_PREVIEWED_WORD = 30


@dataclass(frozen=True)
class Collection:
    """Tag `tags[rows[k]]` belongs to document `documents[k]`, and `documents` is sorted. The default is empty.

    As in Doc2Vec, the first `n_numbered` tags are the numbers of their own rows, and some may have no document.
    """

    key_to_index: dict[Hashable, int] = field(default_factory=dict)
    counts: sparse.csc_matrix = field(default_factory=lambda: sparse.csc_matrix((0, 0), dtype=np.float32))
    tags: list[Hashable] = field(default_factory=list)
    documents: Integers = field(default_factory=lambda: np.zeros(0, np.int32))
    rows: Integers = field(default_factory=lambda: np.zeros(0, np.int32))
    previews: NDArray[np.uint8] = field(default_factory=lambda: np.zeros(0, np.uint8))  # A line for each document.
    checksums: Integers = field(default_factory=lambda: np.zeros(0, np.uint32))  # Of the word order; 0 if unknown.
    n_numbered: int = 0
    has_ids: bool = False  # Whether some tags are labels of `Documents`, so that no number may be taken for a row.
    phrases: Any = None  # Those that its words were joined by. The vectors remember only those that they have.

    def __len__(self) -> int:
        return self.counts.shape[0]

    def analyzer_for(self, words: KeyedVectors) -> Analyzer:
        """Where the documents came as tokens, raw text is split into the words that they have."""
        analyzer = analyzer_for(words, keys=self.key_to_index)
        return replace(analyzer, phrases=united(analyzer.phrases, self.phrases))

    # ---- Changed copies ----

    def with_more(
        self, source: Any, is_wanted: Callable[[Any], bool], analyzer: Analyzer, n_words: int
    ) -> "Collection":
        """With those documents of the source whose tags are wanted, and previews of `n_words`.

        Untagged documents go on from the highest number. Earlier documents, words and tags keep their places.
        """
        tagged, are_ids = (pair for pair in sources.tagged(source) if is_wanted(pair[1])), sources.have_ids(source)
        tags: list[Hashable] = []
        documents, previews, checksums = array("i"), bytearray(), array("I")

        def contents() -> Iterator[Content]:
            free = max([self.n_numbered, *(tag + 1 for tag in self.row_of_key if isinstance(tag, int))])
            for number, (content, given) in enumerate(tagged, len(self)):
                for tag in [free] if given is None else dict.fromkeys(given):
                    tags.append(tag)
                    documents.append(number)
                    if isinstance(tag, int) and tag >= free:
                        free = tag + 1
                previews.extend(_preview(content, n_words) if n_words else b"\n")
                yield content

        def batches() -> Iterator[Bags]:
            for bags in bags_of(contents(), analyzer):
                checksums.extend(bags.checksums())
                yield bags

        counts = counts_by_word(batches(), key_to_index := dict(self.key_to_index))
        if len(self):
            (old := self.counts.copy()).resize(len(self), len(key_to_index))
            counts = sparse.vstack([old, counts], "csc")
        if are_ids:
            self.refuse_other_types(tags)
        n_numbered, keys, rows = self._laid_out(tags, are_ids)
        del tags[:]  # So that the new integers reuse the memory of these.
        earlier = self.documents, self.rows, self.previews, self.checksums
        arrays: Iterator[Any] = starmap(np.append, zip(earlier, (documents, rows, previews, checksums)))
        added = Collection(key_to_index, counts, [*range(n_numbered), *keys], *arrays)
        return replace(added, n_numbered=n_numbered, has_ids=self.has_ids or are_ids, phrases=self.phrases)

    def untagged(self, rows: Integers, n_uses: int) -> "Collection":
        """These tags come off their documents, within the first `n_uses`. What then belongs to no tag is forgotten."""
        is_used = np.ones(len(self.rows), bool)
        is_used[:n_uses] = ~np.isin(self.rows[:n_uses], rows)
        is_kept = np.ones(len(self), bool)
        is_kept[self.documents[~is_used]] = False
        is_kept[self.documents[is_used]] = True
        has_row = np.arange(len(self.tags)) < self.n_numbered
        has_row[self.rows[is_used]] = True
        rest = replace(
            self,
            counts=self.counts[is_kept],
            tags=list(compress(self.tags, has_row.tolist())),
            documents=_renumbered(self.documents[is_used], is_kept),
            rows=_renumbered(self.rows[is_used], has_row),
            previews=self.previews[is_kept.repeat(np.diff(self._preview_starts))],
            checksums=self.checksums[is_kept],
        )
        return rest.with_words(np.diff(rest.counts.indptr) > 0)

    def with_words(self, is_kept: NDArray[np.bool_]) -> "Collection":
        key_to_index = numbered(compress(self.key_to_index, is_kept.tolist()))
        phrases = pruned(self.phrases, key_to_index)
        return replace(self, key_to_index=key_to_index, counts=self.counts[:, is_kept], phrases=phrases)

    def _laid_out(self, tags: list[Any], are_ids: bool) -> tuple[int, list[Hashable], Integers]:
        """How many rows are numbered with these tags added, the keys of the other rows, and the row of each tag."""
        n_numbered, keys = self.n_numbered, dict(self.row_of_key)
        numbers = [] if are_ids or keys else [tag for tag in tags if isinstance(tag, int)]
        if numbers and min(numbers) >= 0 and max(numbers) < _MOST_ROWS_PER_NUMBER * (n_numbered + len(numbers)):
            n_numbered = max(n_numbered, max(numbers) + 1)
        rows = (tag if _is_below(tag, n_numbered) else keys.setdefault(tag, n_numbered + len(keys)) for tag in tags)
        row_of_each = np.fromiter(rows, np.int32, len(tags))
        return n_numbered, list(keys), row_of_each

    # ---- Tags ----

    @cached_property
    def row_of_key(self) -> dict[Hashable, int]:
        """For the tags that are not numbered rows."""
        return dict(zip(self.tags[self.n_numbered :], count(self.n_numbered)))

    @cached_property
    def n_documents(self) -> Integers:
        """For each row."""
        return np.bincount(self.rows, minlength=len(self.tags)).astype(np.int32)

    def __contains__(self, tag: Any) -> bool:
        return self.n_documents[tag] > 0 if _is_below(tag, self.n_numbered) else tag in self.row_of_key

    def rows_of(self, tags: list[Any]) -> Integers:
        if unknown := [tag for tag in tags if tag not in self]:
            self.refuse_other_types(unknown)
            raise KeyError(f"No document has the tag {unknown[0]!r}.")
        return np.array([self.row_of_key.get(tag, tag) for tag in tags], np.intp)

    def refuse_other_types(self, tags: Iterable[Hashable]) -> None:
        """The same ids are strings in a CSV file, and numbers in a data frame."""
        for tag in tags if self.tags else ():
            twin = int(tag) if isinstance(tag, str) and tag.isdecimal() else str(tag)
            if tag not in self and twin in self and str(twin) == str(tag):
                raise KeyError(f"No document has the tag {tag!r}, but one has {twin!r}. Convert the ids to that type.")

    def best_by_tag(self, scores: NDArray[np.float32]) -> NDArray[np.float32]:
        """From a score for each document, none of them negative."""
        if len(self.rows) == len(self.tags) == len(self) and np.array_equal(self.rows, self.documents):
            return scores  # The usual case. The general way makes a search a tenth slower.
        best = np.zeros(len(self.tags), np.float32)
        np.maximum.at(best, self.rows, scores[self.documents])
        return best

    def rows_for(self, documents: Integers) -> list[int]:
        starts, stops = np.searchsorted(self.documents, [documents, documents + 1])
        return [row for start, stop in zip(starts, stops) for row in self.rows[start:stop].tolist()]

    def preview(self, row: int) -> str:
        """Of the first document that has this tag."""
        start, stop = self._preview_starts[self._first_documents[row] :][:2]
        return self.previews[start : stop - 1].tobytes().decode()

    @cached_property
    def _first_documents(self) -> Integers:
        np.minimum.at(first := np.full(len(self.tags), len(self), np.int32), self.rows, self.documents)
        return first

    @cached_property
    def _preview_starts(self) -> Integers:
        return np.append(0, np.flatnonzero(self.previews == ord("\n")) + 1)

    # ---- Storage ----

    def stored(self) -> dict[str, Any]:
        """As plain values and arrays."""
        postings = {"counts": self.counts.data, "postings": self.counts.indices, "starts": self.counts.indptr}
        return {each.name: getattr(self, each.name) for each in fields(self)} | postings | {"n_documents": len(self)}

    @classmethod
    def restored(cls, counts: Any, postings: Any, starts: Any, n_documents: int, **plain: Any) -> "Collection":
        plain.setdefault("checksums", np.zeros(n_documents, np.uint32))  # Earlier releases kept none.
        return cls(counts=sparse.csc_matrix((counts, postings, starts), (n_documents, len(starts) - 1)), **plain)


def _is_below(tag: Hashable, limit: int) -> bool:
    return isinstance(tag, int) and 0 <= tag < limit


def _renumbered(places: Integers, is_kept: NDArray[np.bool_]) -> Integers:
    return np.cumsum(is_kept, dtype=np.int32)[places] - 1


def _preview(content: Content, n_words: int) -> bytes:
    if not isinstance(content, str):  # Tokens from `Documents` come with their text.
        content = getattr(content, "text", "") or " ".join(map(str, content[:n_words]))
    return as_utf8(" ".join(content.split(None, n_words)[:n_words])[: _LONGEST_PREVIEWED_WORD * n_words] + "\n")
