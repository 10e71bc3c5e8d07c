"""Corpus files: one sentence a line, words between white space."""

import codecs
import os
import re
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import IO

from gensim_glove._base.files import Stream, is_utf8
from gensim_glove._base.listing import CorpusFiles
from gensim_glove._base.streams import ARCHIVE_SUFFIXES, Pipe, streams_in
from gensim_glove._tables.kinds import plain_text, refuse_unless_text
from gensim_glove._text.words import MAX_WORD_BYTES, Rewrite, long_word, refuse_long_words, tokenize_by

__all__ = ["CorpusFiles", "FilePart", "cut_between_words"]

_LINE_END, _WORD_END = re.compile(b"[\r\n]"), re.compile(b"[\r\n \t]")
_CHUNK_BYTES = 1 << 12

Reader = Callable[[], bytes]  # Gives whole words as UTF-8, which may not have been validated.


@dataclass
class FilePart:
    """Whole lines of a file: from the first line end at or after `start`, to the first at or after `stop`."""

    path: Path
    encoding: str
    start: int = 0
    stop: int | None = None
    find_words: Rewrite | None = None  # For raw text, such as `words_in`. It must pickle.
    pipe: Pipe | None = None
    is_plain: bool = field(init=False)  # Whether it can be read from the middle.

    def __post_init__(self) -> None:
        refuse_unless_text((file := Stream(str(self.path))).name)
        is_packed = file.compression or file.suffix in ARCHIVE_SUFFIXES
        self.is_plain = not (self.pipe or is_packed) and is_utf8(self.encoding)

    @property
    def n_bytes(self) -> int:
        return (os.stat(self.path).st_size if self.stop is None else self.stop) - self.start

    def split(self, size: int) -> list["FilePart"]:
        """Cut a whole file into parts of about `size` bytes for a cluster's workers, if it is plain."""
        if not self.is_plain:
            return [self]
        starts = range(0, self.n_bytes or 1, size)
        return [replace(self, start=start, stop=stop) for start, stop in zip(starts, [*starts[1:], None])]

    def readers(self, size: int) -> Iterator[tuple[Reader, int]]:
        """Each with the number of bytes that it reads."""
        for read, n_bytes in self._plain_readers(size) if self.is_plain else self._stream_readers(size):
            yield partial(self._tokenized, read, self.find_words) if self.find_words else read, n_bytes

    def lines(self) -> Iterator[str]:
        for stream in streams_in(self.pipe or self.path):
            with plain_text(stream, self.encoding) as lines:
                place = f"{stream.name}: line"
                for number, line in enumerate(lines, 1):
                    refuse_long_words(line, place, number)
                    yield line

    def sentences(self) -> Iterator[list[str]]:
        """Lines without words are left out."""
        return filter(None, map(partial(tokenize_by, self.find_words) if self.find_words else str.split, self.lines()))

    def _plain_readers(self, size: int) -> Iterator[tuple[Reader, int]]:
        start, stop = 0, self.start + self.n_bytes
        if self.start or self.stop is not None:
            with open(self.path, "rb") as file:
                start = self.start and _next(_LINE_END, file, self.start, stop)
                stop = _next(_LINE_END, file, stop) if start < stop else start
        for at in range(start, stop, size):
            end = min(at + size, stop)
            yield partial(self._read_words, at, end, at == start, end == stop), end - at

    def _stream_readers(self, size: int) -> Iterator[tuple[Reader, int]]:
        for stream in streams_in(self.pipe or self.path):
            with plain_text(stream, self.encoding) as text:
                for words in cut_between_words(map(str.encode, iter(partial(text.read, size), "")), stream.name):
                    yield partial(bytes, words), len(words)

    def _tokenized(self, read: Reader, find_words: Rewrite) -> bytes:
        try:
            (text := read()).decode()  # Afterwards the bad bytes would be gone.
        except UnicodeError as error:
            raise Stream(str(self.path)).undecodable(self.encoding) from error
        return find_words(text)

    def _read_words(self, start: int, stop: int, is_first: bool, is_last: bool) -> bytes:
        """Move both ends to the next word end, except those of the whole part."""
        with open(self.path, "rb", _CHUNK_BYTES) as file:  # Left to choose a buffer, Python makes more system calls.
            start = start if is_first else _next(_WORD_END, file, start, stop)
            if start < stop and not is_last:
                stop = _next(_WORD_END, file, stop, stop + MAX_WORD_BYTES + 1)
            file.seek(start)
            text = file.read(stop - start)
        if not start:
            refuse_unless_text(str(self.path), text)
            text = text.removeprefix(codecs.BOM_UTF8)
        if len(text) > MAX_WORD_BYTES and len(text) - _after_last_space(text) > MAX_WORD_BYTES:
            deque(self._stream_readers(1 << 20), 0)  # Reading from the start gives the error its line.
        return text + b"\n" * is_last


def _next(pattern: re.Pattern[bytes], file: IO[bytes], offset: int, limit: int = sys.maxsize) -> int:
    """Where the pattern is next found, or else the limit or the file ends."""
    file.seek(offset)
    while chunk := file.read(min(_CHUNK_BYTES, limit - offset)):
        if found := pattern.search(chunk):
            return offset + found.start()
        offset += len(chunk)
    return offset


def _after_last_space(text: bytes) -> int:
    return max(map(text.rfind, b"\r\n \t")) + 1


def cut_between_words(chunks: Iterable[bytes], name: str = "The corpus") -> Iterator[bytes]:
    """Move the cuts in a text so that none splits a word. The last block ends the last line."""
    unfinished, line = bytearray(), 1
    for chunk in chunks:
        first_end = _WORD_END.search(chunk)
        if len(unfinished) + (first_end.start() if first_end else len(chunk)) > MAX_WORD_BYTES:
            raise long_word(f"{name}: line", line)
        if cut := _after_last_space(chunk):
            yield b"".join([unfinished, memoryview(chunk)[:cut]])
            unfinished, line = bytearray(), line + chunk.count(b"\n")
        unfinished += chunk[cut:]
    yield b"".join([unfinished, b"\n"])
