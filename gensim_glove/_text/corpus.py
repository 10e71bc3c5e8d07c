"""The two kinds of corpus, files and iterables, checked up front and read as blocks of bytes."""

import logging
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from numbers import Integral, Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gensim_glove._base.files import DEFAULT_ENCODING, check_encoding
from gensim_glove._base.listing import CorpusFiles, Listed, list_files
from gensim_glove._base.streams import Pipe
from gensim_glove._tables.values import is_frame, is_record, refuse_texts_as_tokens, unwrapped
from gensim_glove._text.corpus_files import FilePart, Reader, cut_between_words
from gensim_glove._text.words import Rewrite, as_utf8, words_in
from gensim_glove._tokens import Packer

logger = logging.getLogger(__name__)

Sentences = Iterable[Iterable[Hashable]]
_SENTENCES_READ_AGAIN = 200
_BAGS_TO_BE_SURE = 100
_PLAIN_STRING = "Each 'sentences' item should be a list of words (usually unicode strings). Item %i is a plain string."
_DECODED_TEXT = FilePart(Path("the documents"), "utf-8")
_BYTES_PER_READER = 64  # Keeps the list of a block's readers small beside the memory that the block may take.


class Block(NamedTuple):
    """Whole words. A thread of the pool calls `read`, so any work that can wait until then should."""

    read: Callable[[], bytes]
    sources: Sequence[FilePart]  # Where to look for bytes that are not UTF-8; none for the output of a Packer.

    @classmethod
    def of(cls, text: bytes, *sources: FilePart) -> "Block":
        return cls(lambda: text, sources)


class RawText(ABC):
    """Sentences that are made from strings."""

    @abstractmethod
    def _raw_texts(self) -> Iterator[str] | None:
        """The strings, if the sentences are just what `tokenize` makes of them, which threads can do faster."""


@dataclass
class FileCorpus:
    parts: list[FilePart]

    @classmethod
    def of_files(
        cls, files: Iterable[Listed], encoding: str, find_words: Rewrite | None, one_pass: bool
    ) -> "FileCorpus":
        """With `one_pass`, a pipe is read without a copy, unless it is named twice."""
        check_encoding(encoding)
        named = ((Path(file.name), file) if isinstance(file, Pipe) else (file, None) for file in files)
        parts = [FilePart(path, encoding, find_words=find_words, pipe=pipe) for path, pipe in named]
        for pipe, n_uses in Counter(part.pipe for part in parts if part.pipe and one_pass).items():
            pipe.is_kept = n_uses > 1
        return cls(parts)

    def blocks(self, size: int) -> Iterator[Block]:
        """Small files are joined, since a block has a fixed cost."""
        readers: list[Reader] = []
        sources: list[FilePart] = []
        n_bytes = 0
        for part in self.parts:
            for reader, n_more in part.readers(size):
                if readers and n_bytes + n_more > size:
                    yield Block(partial(_read_all, readers), sources)
                    readers, sources, n_bytes = [], [], 0
                readers.append(reader)
                sources.append(part)
                n_bytes += n_more + _BYTES_PER_READER
        if readers:
            yield Block(partial(_read_all, readers), sources)

    def __iter__(self) -> Iterator[list[str]]:
        for part in self.parts:
            if part.pipe:
                part.pipe.is_kept = True  # Whoever wants lists of words reads the corpus again.
            yield from part.sentences()

    def check_restart(self) -> None:
        """Nothing to check: a file that is gone gives a clear error by itself."""


@dataclass
class IterableCorpus:
    """`allow_strings` follows Word2Vec.build_vocab, which only warns of a string in place of a token list."""

    sentences: Any
    allow_strings: bool = False
    n_sentences: int = 0
    packer: Packer = field(default_factory=Packer)

    def blocks(self, size: int) -> Iterator[Block]:
        texts = self.sentences._raw_texts() if isinstance(self.sentences, RawText) else None
        if texts is None:
            return self._packed_blocks(size)
        chunks = cut_between_words(self._as_lines(texts, size))
        return (Block(partial(words_in, text), [_DECODED_TEXT]) for text in chunks)

    def _as_lines(self, texts: Iterable[str], size: int) -> Iterator[bytes]:
        """A document a line, in chunks of about `size` bytes."""
        self.n_sentences = 0
        lines = bytearray()
        for self.n_sentences, text in enumerate(texts, 1):
            for part in (text,) if len(text) <= size else (text[at : at + size] for at in range(0, len(text), size)):
                if len(lines) >= size:
                    yield bytes(lines)
                    lines.clear()
                lines += as_utf8(part.replace("\n", " ").replace("\r", " "))
            lines += b"\n"
        yield bytes(lines)

    def _packed_blocks(self, size: int) -> Iterator[Block]:
        for sentence in self:
            try:
                n_bytes = self.packer.add(sentence)
            except TypeError as error:
                if isinstance(sentence, Iterator):  # The error may be the user's own.
                    raise
                raise TypeError(f"Sentence {self.n_sentences} is not a list of hashable tokens: {error}.") from error
            if n_bytes >= size:
                yield Block.of(self.packer.take())
        yield Block.of(self.packer.take())

    def __iter__(self) -> Iterator[Iterable[Hashable]]:
        self.n_sentences = 0
        warned, may_be_bags, has_pairs = False, True, False
        for sentence in self._start():
            self.n_sentences += 1
            if type(sentence) is not list and is_record(sentence := unwrapped(sentence)):
                raise TypeError(
                    f"Sentence {self.n_sentences} is a row of a table, not a list of tokens: {sentence!r:.60}. "
                    "Name the column, as in Documents(rows, text='tokens')."
                )
            if isinstance(sentence, str | bytes) and not warned:
                if not self.allow_strings:
                    cure = "Split each sentence first, or pass a file's name as corpus_file."
                    raise TypeError(f"Sentence {self.n_sentences} is a string, expected a list of tokens. {cure}")
                logger.warning(_PLAIN_STRING, self.n_sentences)
                warned = True
            if may_be_bags := may_be_bags and _may_be_bag(sentence):
                has_pairs |= bool(sentence)
                if has_pairs and self.n_sentences >= _BAGS_TO_BE_SURE:
                    break
            yield sentence
        if may_be_bags and has_pairs:
            raise TypeError(
                "The corpus holds (id, count) pairs, which have no word order. Count them with Cooccurrence.from_bow "
                "and pass the result as cooccurrence=. If the pairs are tokens, make them named tuples."
            )

    def check_restart(self) -> None:
        """After a whole pass, begin another, so that a corpus that would fail a later `train` fails now."""
        if isinstance(self.sentences, Sequence) or not self.n_sentences:
            return
        if not sum(1 for _ in islice(self._start(), _SENTENCES_READ_AGAIN)):
            raise ValueError(
                "The corpus was empty on its second pass. Its __iter__ must start from the beginning each time. "
                "To read it only once, use GloVe(cooccurrence=GloVe().count(sentences))."
            )

    def _start(self) -> Iterator[Any]:
        # Iterating over a TextCorpus or WikiCorpus would give bags of words.
        if not hasattr(self.sentences, "get_texts"):
            return iter(self.sentences)
        texts = self.sentences.get_texts()
        return (text for text, _ in texts) if getattr(self.sentences, "metadata", False) else iter(texts)


Corpus = FileCorpus | IterableCorpus


def open_corpus(
    sentences: Sentences | None,
    corpus_file: CorpusFiles | None,
    encoding: str = DEFAULT_ENCODING,
    *,
    one_pass: bool = True,
    allow_strings: bool = False,
    keep_pipes: bool = False,
) -> Corpus:
    """Check the arguments that name a corpus, without reading it. An iterator is accepted only with `one_pass`."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("Give exactly one corpus: either an iterable of token lists or corpus_file.")
    if corpus_file is not None:
        return FileCorpus.of_files(list_files(corpus_file), encoding, None, one_pass=not keep_pipes)
    if isinstance(sentences, FileCorpus):  # From the command line.
        return sentences
    if is_frame(sentences) or not isinstance(sentences, Iterable) and not hasattr(sentences, "get_texts"):
        raise TypeError(
            f"The corpus must be an iterable of token lists, not a {type(sentences).__name__}. A path is a "
            "corpus_file. Name a table's column, as in Documents(table, text='body'), or pass a dict's values()."
        )
    if isinstance(sentences, Iterator) and not one_pass:
        raise TypeError(
            f"The corpus must be re-iterable, but a {type(sentences).__name__} can be read only once. Pass a list or "
            "an object with __iter__, or read it once with GloVe(cooccurrence=GloVe().count(sentences))."
        )
    if isinstance(sentences, np.ndarray) and sentences.ndim == 2 and sentences.dtype == object:  # A frame's values.
        refuse_texts_as_tokens(sentences[:8].tolist(), may_be_names=True)
    return IterableCorpus(sentences, allow_strings)


def _read_all(readers: list[Reader]) -> bytes:
    return b"".join([read() for read in readers])


def _may_be_bag(sentence: Any) -> bool:
    """No bag of words has an id twice or a count of 0. Tokens may be pairs of numbers too, as in walks on a grid."""
    is_pairs = isinstance(sentence, list | tuple) and all(type(each) is tuple and len(each) == 2 for each in sentence)
    is_numbers = is_pairs and all(isinstance(id_, Integral) and isinstance(n, Real) and n for id_, n in sentence)
    return is_numbers and len(dict(sentence)) == len(sentence)
