"""One pass over a corpus, which leaves its token ids and a table of its words."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import Stream
from gensim_glove._base.keyed import plain_key
from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch, Stored
from gensim_glove._base.threads import Threads
from gensim_glove._text.corpus import Block, Corpus, IterableCorpus
from gensim_glove._text.vocabulary import Census
from gensim_glove._tokens import WordTable, renumber

END = -1
_MAX_BLOCK_BYTES = 4 << 20
_BYTES_PER_NEW_WORD = 40
_WORDS_DECODED_AT_ONCE = 1 << 16


class Piece(NamedTuple):
    """Token ids, with END after each sentence. A sentence may go on in the next piece."""

    ids: Stored
    position: int  # Tokens that the corpus has before this piece.


class TokenizedText:
    """With `keep_ids=False` only the words are counted."""

    def __init__(self, corpus: Corpus, resources: Resources, threads: Threads, keep_ids: bool = True) -> None:
        self.pieces: list[Piece] = []
        self.n_tokens = self.n_sentences = 0
        self._table = WordTable()
        self._objects: list[Hashable] = []
        scratch = Scratch(resources.temp_dir, resources.memory // 4)
        # A block in flight takes about eight times its size.
        block_size = min(max(resources.memory // (16 * (threads.workers + 1)), 1 << 16), _MAX_BLOCK_BYTES)
        in_sentence = False
        with Stage("reading", None, "words", resources.progress) as stage:
            # Tables are merged here, in order, so that words are numbered as they first appear.
            tokenized = threads.stream(_tokenize, corpus.blocks(block_size))
            merged = ((ids, *self._table.absorb(table)) for table, ids in tokenized)
            for ids, n_tokens in threads.stream(lambda part: (renumber(*part[:2]), part[2]), merged):
                if len(ids) and ids[0] == END and not in_sentence:
                    ids = ids[1:]
                if not len(ids):
                    continue
                in_sentence = ids[-1] != END
                if keep_ids:
                    self.pieces.append(Piece(scratch.keep(ids), self.n_tokens))
                self.n_tokens += n_tokens
                self.n_sentences += len(ids) - n_tokens
                stage.advance(n_tokens)
        if isinstance(corpus, IterableCorpus):
            self.n_sentences = corpus.n_sentences  # Word2Vec counts empty sentences, but not empty lines.
            self._objects = [plain_key(key) if type(key) is tuple else key for key in corpus.packer.objects]

    def census(self, floor: float = 0) -> Census:
        counts = self._table.counts()
        listed = np.flatnonzero(counts >= floor)
        keys = self._table.keys(listed, self._objects)
        return Census(keys, counts[listed], len(counts), self.n_tokens, int(counts.max(initial=0)))

    def look_up(
        self, key_to_index: Mapping[Hashable, int], floor: float = 0
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Like the function `look_up`, but words that occur less than `floor` times are taken as unknown."""
        counts = self._table.counts()
        listed, index_of = np.flatnonzero(counts >= floor), np.full(len(counts), -1, np.int32)
        index_of[listed], frequencies = look_up(self._keys(listed), counts[listed], key_to_index)
        return index_of, frequencies

    def _keys(self, ids: NDArray[np.int64]) -> Iterator[Hashable]:
        # Most distinct words are too rare to keep, and all of them as Python strings would take too much memory.
        for start in range(0, len(ids), _WORDS_DECODED_AT_ONCE):
            yield from self._table.keys(ids[start : start + _WORDS_DECODED_AT_ONCE], self._objects)


def look_up(
    keys: Iterable[Hashable], counts: NDArray[np.int64], key_to_index: Mapping[Hashable, int]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Return the vocabulary index of each token id, or -1, and how often the text has each vocabulary word."""
    index_of = np.fromiter(map(key_to_index.get, keys, repeat(-1)), np.int32, len(counts))
    frequencies = np.zeros(len(key_to_index), dtype=np.int64)
    frequencies[index_of[index_of >= 0]] = counts[index_of >= 0]
    return index_of, frequencies


def narrowed(index_of: NDArray[np.int32], words: NDArray[np.intp]) -> NDArray[np.int32]:
    """Renumber vocabulary indices by their place among `words`, which is sorted and has them all."""
    return np.where(index_of < 0, -1, np.searchsorted(words, index_of)).astype(np.int32)


def _tokenize(block: Block) -> tuple[WordTable, NDArray[np.int32]]:
    text = block.read()
    table = WordTable(len(text) // _BYTES_PER_NEW_WORD)
    ids = table.tokenize(text, packed=not block.sources)
    if block.sources:
        try:
            table.check_utf8()
        except UnicodeError as error:
            files = [Stream(str(path)) for path in dict.fromkeys(part.path for part in block.sources if part.is_plain)]
            culprit = next((file for file in files[:-1] if file.find_undecodable_line("utf-8")), files[-1])
            raise culprit.undecodable("utf-8") from error
    return table, ids
