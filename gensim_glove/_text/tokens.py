"""One pass over a corpus, which leaves its token ids and a table of its words."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, repeat
from operator import is_
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from gensim_glove._base.files import Stream
from gensim_glove._base.plain_keys import plain_key
from gensim_glove._base.progress import Stage
from gensim_glove._base.resources import Resources
from gensim_glove._base.scratch import Scratch, Stored
from gensim_glove._base.threads import Threads
from gensim_glove._text.corpus import Block, Corpus, IterableCorpus
from gensim_glove._text.vocabulary import Census, frequency_order
from gensim_glove._tokens import Lexicon, WordTable, renumber, taken

Ids = NDArray[np.int32]
_Listed = tuple[NDArray[np.int64], NDArray[np.int64], Iterable[Hashable]]  # Ids, counts and keys.

END = -1
_MAX_BLOCK_BYTES = 4 << 20
_BYTES_PER_NEW_WORD = 40
_WORDS_DECODED_AT_ONCE = 1 << 16


class Piece(NamedTuple):
    """Token ids, with END after each sentence. A sentence may go on in the next piece."""

    ids: Stored
    position: int  # Tokens that the corpus has before this piece.


class TokenizedText:
    """With `keep_ids=False` only the words are counted. Token ids differ from run to run; a census does not."""

    def __init__(self, corpus: Corpus, resources: Resources, threads: Threads, keep_ids: bool = True) -> None:
        self.resources, self.threads, self.lexicon = resources, threads, Lexicon()
        self._listed: dict[float, _Listed] = {}  # The last census, by its floor, so that words are decoded once.
        blocks = enumerate(corpus.blocks(block_size(resources, threads)))
        with Stage("reading", None, "words", resources.progress) as stage:
            self.n_sentences = self._gather(threads.stream(partial(self._read, keep_ids), blocks), keep_ids, stage)
        self.objects: list[Hashable] = []
        if isinstance(corpus, IterableCorpus):
            # Word2Vec counts empty sentences, but not empty lines.
            self.n_sentences = max(self.n_sentences, corpus.n_sentences)
            self.objects = [plain_key(key) if type(key) is tuple else key for key in corpus.packer.objects]

    def census(self, floor: float = 0) -> Census:
        ids, counts, n_types, top_count = self.lexicon.listed(floor)
        # Strings that lie in memory in the vocabulary's order are numbered and looked up with fewer cache misses.
        order, places = frequency_order(counts), np.empty(len(ids), np.intp)
        keys, places[order] = self.lexicon.keys(ids[order], self.objects), np.arange(len(ids))
        self._listed = {floor: (ids[order], counts[order], keys)}
        return Census(taken(keys, places), counts, n_types, self.n_tokens, top_count)

    def look_up(
        self, key_to_index: Mapping[Hashable, int], floor: float = 0
    ) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
        """Like the function `look_up`, but words that occur less than `floor` times are taken as unknown."""
        ids, counts, keys = self._listed.pop(floor) if floor in self._listed else self._list_lazily(floor)
        index_of = np.full(self.lexicon.n_ids, -1, np.int32)
        index_of[ids], frequencies = look_up(keys, counts, key_to_index)
        return index_of, frequencies

    def pieces_by_census(self) -> Iterator[Piece]:
        """With each word's place in the whole census for its id."""
        ids, places = self.lexicon.listed(0)[0], np.full(self.lexicon.n_ids + 1, END, np.int32)
        places[ids] = np.arange(len(ids))
        return (Piece(renumber(piece.ids[:], places), piece.position) for piece in self.pieces)

    def rewrite(self, change: Callable[[Ids], Ids], stretches: Iterable[Ids], keep_ids: bool, stage: Stage) -> None:
        """Replace the text with what threads make of these stretches, and count its words anew."""

        def changed(numbered: tuple[int, Ids]) -> tuple[Ids, int]:
            self.lexicon.count(ids := change(numbered[1]), numbered[0])
            return ids, _n_tokens(ids)

        self.lexicon.forget_counts()
        self._listed.clear()
        self._gather(self.threads.stream(changed, enumerate(stretches)), keep_ids, stage)

    def _read(self, keep_ids: bool, numbered: tuple[int, Block]) -> tuple[Ids, int]:
        table, ids = _tokenize(numbered[1])
        new_ids = self.lexicon.absorb(table, numbered[0])
        return renumber(ids, new_ids) if keep_ids else ids, _n_tokens(ids)

    def _gather(self, parts: Iterable[tuple[Ids, int]], keep_ids: bool, stage: Stage) -> int:
        """Make the pieces, and return the number of sentences."""
        self.pieces: list[Piece] = []
        self.n_tokens = n_sentences = 0
        scratch, in_sentence = Scratch(self.resources.temp_dir, self.resources.memory // 4), False
        for ids, n_tokens in parts:
            if len(ids) and ids[0] == END and not in_sentence:
                ids = ids[1:]
            if not len(ids):
                continue
            in_sentence = ids[-1] != END
            if keep_ids:
                self.pieces.append(Piece(scratch.keep(ids), self.n_tokens))
            self.n_tokens += n_tokens
            n_sentences += len(ids) - n_tokens
            stage.advance(n_tokens)
        return n_sentences

    def _list_lazily(self, floor: float) -> _Listed:
        """Most distinct words are too rare to keep, and all of them as Python strings would take too much memory."""
        ids, counts, *_ = self.lexicon.listed(floor)
        batches = np.split(ids, range(_WORDS_DECODED_AT_ONCE, len(ids), _WORDS_DECODED_AT_ONCE))
        return ids, counts, chain.from_iterable(self.lexicon.keys(batch, self.objects) for batch in batches)


def block_size(resources: Resources, threads: Threads) -> int:
    """In bytes. A block in flight takes about eight times its size."""
    return min(max(resources.memory // (16 * (threads.workers + 1)), 1 << 16), _MAX_BLOCK_BYTES)


def look_up(
    keys: Iterable[Hashable], counts: NDArray[np.int64], key_to_index: Mapping[Hashable, int]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Return the vocabulary index of each token id, or -1, and how often the text has each vocabulary word."""
    is_same_list = isinstance(keys, list) and len(keys) == len(key_to_index) and all(map(is_, keys, key_to_index))
    if is_same_list:  # The usual case.
        index_of = np.fromiter(key_to_index.values(), np.int32, len(counts))
    else:
        index_of = np.fromiter(map(key_to_index.get, keys, repeat(-1)), np.int32, len(counts))
    frequencies = np.zeros(len(key_to_index), dtype=np.int64)
    frequencies[index_of[index_of >= 0]] = counts[index_of >= 0]
    return index_of, frequencies


def narrowed(index_of: NDArray[np.int32], words: NDArray[np.intp]) -> NDArray[np.int32]:
    """Renumber vocabulary indices by their place among `words`, which is sorted and has them all."""
    return np.where(index_of < 0, -1, np.searchsorted(words, index_of)).astype(np.int32)


def _n_tokens(ids: Ids) -> int:
    return int(np.count_nonzero(ids != END))


def _tokenize(block: Block) -> tuple[WordTable, Ids]:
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
