"""The two kinds of corpus, files and iterables, checked up front and read as blocks of bytes."""

import logging
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from numbers import Real
from typing import Any, NamedTuple

from gensim_glove._base.files import DEFAULT_ENCODING, check_encoding
from gensim_glove._text.corpus_files import CorpusFiles, FilePart, FileSentences, list_files
from gensim_glove._tokens import Packer

logger = logging.getLogger(__name__)

Sentences = Iterable[Iterable[Hashable]]
_SENTENCES_READ_AGAIN = 200


class Block(NamedTuple):
    """Whole words. A thread of the pool calls `read`, so any work that can wait until then should."""

    read: Callable[[], bytes]
    sources: Sequence[FilePart]  # Where to look for bytes that are not UTF-8; none for the output of a Packer.

    @classmethod
    def of(cls, text: bytes, *sources: FilePart) -> "Block":
        return cls(lambda: text, sources)


@dataclass
class FileCorpus:
    parts: list[FilePart]

    def blocks(self, size: int) -> Iterator[Block]:
        small: list[FilePart] = []  # Joined, since a block has a fixed cost.
        n_bytes = 0
        for part in self.parts:
            n_more = part.n_bytes if part.is_plain else size
            if small and n_bytes + n_more >= size:
                yield Block(partial(_read_whole, small, size), small)
                small, n_bytes = [], 0
            if n_more < size:
                small.append(part)
                n_bytes += n_more
            else:
                yield from (Block(read, [part]) for read in part.readers(size))
        if small:
            yield Block(partial(_read_whole, small, size), small)

    def __iter__(self) -> Iterator[list[str]]:
        for part in self.parts:
            yield from FileSentences([part.path], part.encoding)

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
        warned = seen_tokens = False
        for sentence in self._start():
            self.n_sentences += 1
            if isinstance(sentence, str | bytes) and not warned:
                self._object_to_string()
                warned = True
            if not seen_tokens and isinstance(sentence, list | tuple) and sentence:
                _refuse_bag_of_words(sentence)
                seen_tokens = True
            yield sentence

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

    def _object_to_string(self) -> None:
        if not self.allow_strings:
            raise TypeError(
                f"Sentence {self.n_sentences} is a string, expected a list of tokens. "
                "Split each sentence first, or pass a file's name as corpus_file."
            )
        logger.warning(
            "Each 'sentences' item should be a list of words (usually unicode strings). Item %i is a plain string.",
            self.n_sentences,
        )


Corpus = FileCorpus | IterableCorpus


def open_corpus(
    sentences: Sentences | None,
    corpus_file: CorpusFiles | None,
    encoding: str = DEFAULT_ENCODING,
    *,
    one_pass: bool = True,
    allow_strings: bool = False,
) -> Corpus:
    """Check the arguments that name a corpus, without reading it. An iterator is accepted only with `one_pass`."""
    if (sentences is None) == (corpus_file is None):
        raise TypeError("Give exactly one corpus: either an iterable of token lists or corpus_file.")
    if corpus_file is not None:
        check_encoding(encoding)
        return FileCorpus([FilePart(path, encoding) for path in list_files(corpus_file)])
    if not isinstance(sentences, Iterable) and not hasattr(sentences, "get_texts"):
        raise TypeError(f"The corpus must be an iterable of token lists, not {sentences!r}. A path is a corpus_file.")
    if isinstance(sentences, Iterator) and not one_pass:
        raise TypeError(
            f"The corpus must be re-iterable, but a {type(sentences).__name__} can be read only once. Pass a list or "
            "an object with __iter__, or read it once with GloVe(cooccurrence=GloVe().count(sentences))."
        )
    return IterableCorpus(sentences, allow_strings)


def _read_whole(parts: list[FilePart], size: int) -> bytes:
    return b"".join(read() for part in parts for read in part.readers(size))


def _refuse_bag_of_words(sentence: Sequence[Any]) -> None:
    def is_id_and_count(token: Any) -> bool:
        return isinstance(token, tuple) and len(token) == 2 and all(isinstance(part, Real) for part in token)

    if all(map(is_id_and_count, sentence)):
        raise TypeError(
            "The corpus holds (id, count) pairs, which have no word order. "
            "Count them with Cooccurrence.from_bow(corpus, id2word) and pass the result as cooccurrence=."
        )
