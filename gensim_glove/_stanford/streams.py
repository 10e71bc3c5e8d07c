"""What the readers and writers of Stanford's files share. A file may be a standard stream.

With ``encoding="latin-1"`` any token bytes pass through unchanged: only space, tab, CR and LF separate.
"""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import chain
from typing import IO

from gensim_glove._base.files import PathLike, is_utf8
from gensim_glove._base.outputs import writing
from gensim_glove._formats.gathering import bounded_lines
from gensim_glove._formats.keys import check_keys
from gensim_glove._formats.text_rows import split_fields

PathOrStream = PathLike | IO[bytes]

_LATIN1_BOM = codecs.BOM_UTF8.decode("latin-1")


def write_lines(target: PathOrStream, keys: Sequence[str], lines: Iterable[str], encoding: str) -> None:
    encoding = "utf-8" if is_utf8(encoding) else encoding  # The C programs cannot read a byte order mark.
    check_keys(name_of(target), keys, _word_fault, encoding, "Rename it.")
    with opened(target) as stream:
        stream.writelines(codecs.iterencode(lines, encoding))


def _word_fault(word: str) -> str | None:
    return "it is empty, or contains a space, tab or line break" if split_fields(word) != [word] else None


def lines_of(text: IO[str], path: PathLike, encoding: str) -> Iterator[str]:
    """Drop an editor's byte order mark even when Latin-1 is passing the bytes through."""
    lines = bounded_lines(text, path)
    return chain([next(lines, "").removeprefix("\ufeff" if is_utf8(encoding) else _LATIN1_BOM)], lines)


def opened(target: PathOrStream) -> AbstractContextManager[IO[bytes]]:
    return writing(target) if isinstance(target, str | os.PathLike) else nullcontext(target)


def name_of(file: PathOrStream) -> str:
    return os.fspath(file) if isinstance(file, str | os.PathLike) else str(getattr(file, "name", "the stream"))
