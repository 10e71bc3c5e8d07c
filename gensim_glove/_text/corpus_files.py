"""Corpus files: one sentence a line, words between white space."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

from gensim_glove._base.files import Stream, is_utf8
from gensim_glove._base.streams import ARCHIVE_SUFFIXES, Pipe, streams_in
from gensim_glove._text.kinds import plain_text, refuse_by_start
from gensim_glove._text.listing import CorpusFiles, Listed
from gensim_glove._text.words import tokenize, words_in

__all__ = ["CorpusFiles", "FilePart", "cut_between_words"]

_LINE_END, _WORD_END = re.compile(b"[\r\n]"), re.compile(b"[\r\n \t]")


class Reader(NamedTuple):
    """Gives whole words as UTF-8, which may not have been validated, out of about `n_bytes` of text."""

    read: Callable[[], bytes]
    n_bytes: int

    def __call__(self) -> bytes:
        return self.read()


@dataclass(frozen=True)
class FilePart:
    """Whole lines of a file: from the first line end at or after `start`, to the first at or after `stop`."""

    path: Path
    encoding: str
    start: int = 0
    stop: int | None = None
    is_raw: bool = False  # Whether its words are those of `tokenize`.
    pipe: Pipe | None = None

    @classmethod
    def of(cls, file: Listed, encoding: str, is_raw: bool = False) -> "FilePart":
        path, pipe = (Path(file.name), file) if isinstance(file, Pipe) else (file, None)
        return cls(path, encoding, is_raw=is_raw, pipe=pipe)

    @property
    def n_bytes(self) -> int:
        return (os.stat(self.path).st_size if self.stop is None else self.stop) - self.start

    @property
    def is_plain(self) -> bool:
        """Whether it can be read from the middle."""
        file = Stream(str(self.path))
        return not (self.pipe or file.compression or file.suffix in ARCHIVE_SUFFIXES) and is_utf8(self.encoding)

    def split(self, size: int) -> list["FilePart"]:
        """Cut a whole file into parts of about `size` bytes for a cluster's workers, if it is plain."""
        if self.pipe:
            raise ValueError(f"{self.pipe.name} is a pipe, which a cluster cannot read. Write it to a file first.")
        if not self.is_plain:
            return [self]
        starts = range(0, self.n_bytes or 1, size)
        return [replace(self, start=start, stop=stop) for start, stop in zip(starts, [*starts[1:], None])]

    def readers(self, size: int) -> Iterator[Reader]:
        for read, n_bytes in self._plain_readers(size) if self.is_plain else self._stream_readers(size):
            yield Reader(partial(self._tokenized, read) if self.is_raw else read, n_bytes)

    def sentences(self) -> Iterator[list[str]]:
        """Lines without words are left out."""
        for stream in streams_in(self.pipe or self.path):
            with plain_text(stream, self.encoding) as lines:
                yield from filter(None, map(tokenize if self.is_raw else str.split, lines))

    def _plain_readers(self, size: int) -> Iterator[tuple[Callable[[], bytes], int]]:
        start, stop = 0, self.start + self.n_bytes
        if self.start or self.stop is not None:
            with open(self.path, "rb") as file:
                start, stop = self.start and _next(_LINE_END, file, self.start), _next(_LINE_END, file, stop)
        for at in range(start, stop, size):
            end = min(at + size, stop)
            yield partial(_read_words, self.path, at, end, at == start, end == stop), end - at

    def _stream_readers(self, size: int) -> Iterator[tuple[Callable[[], bytes], int]]:
        for stream in streams_in(self.pipe or self.path):
            with plain_text(stream, self.encoding) as text:
                for words in cut_between_words(map(str.encode, iter(partial(text.read, size), ""))):
                    yield partial(bytes, words), len(words)

    def _tokenized(self, read: Callable[[], bytes]) -> bytes:
        try:
            (text := read()).decode()  # Afterwards the bad bytes would be gone.
        except UnicodeError as error:
            raise Stream(str(self.path)).undecodable(self.encoding) from error
        return words_in(text)


def _read_words(path: Path, start: int, stop: int, is_first: bool, is_last: bool) -> bytes:
    """Move both ends to the next word end, except those of the whole part."""
    with open(path, "rb") as file:
        start = start if is_first else _next(_WORD_END, file, start)
        stop = stop if is_last else _next(_WORD_END, file, stop)
        file.seek(start)
        text = file.read(stop - start)
    if not start:
        refuse_by_start(str(path), text)
        text = text.removeprefix(codecs.BOM_UTF8)
    return text + b"\n" * is_last


def _next(pattern: re.Pattern[bytes], file: IO[bytes], offset: int) -> int:
    """Where the pattern is next found, or else the file ends."""
    file.seek(offset)
    while chunk := file.read(1 << 12):
        if found := pattern.search(chunk):
            return offset + found.start()
        offset += len(chunk)
    return offset


def cut_between_words(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """Move the cuts in a text so that none splits a word. The last block ends the last line."""
    unfinished: list[bytes] = []
    for chunk in chunks:
        cut = max(chunk.rfind(space) for space in (b"\n", b" ")) + 1 or max(map(chunk.rfind, b"\r\t")) + 1
        if cut:
            yield b"".join([*unfinished, memoryview(chunk)[:cut]])
            unfinished = []
        unfinished.append(chunk[cut:])
    yield b"".join([*unfinished, b"\n"])
