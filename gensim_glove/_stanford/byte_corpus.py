"""Bytes split as Stanford's programs split them: at space, tab and LF alone, with CR deleted.

The bytes are recoded so that the ordinary tokeniser finds those same words. `stored_word` undoes that.
"""

import codecs
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import IO, Any

from gensim_glove._text.corpus import Block, FileCorpus
from gensim_glove._text.corpus_files import FilePart, cut_between_words

_LONGEST_WORD = 999
_GZIP = b"\x1f\x8b"
_OTHER_SPACES = [byte for byte in range(256) if chr(byte).isspace() and byte not in b" \t\n"]
_DISGUISE = "".join(chr(byte + 256 * (byte in _OTHER_SPACES)) for byte in range(256))
_UNDISGUISE = {byte + 256: byte for byte in _OTHER_SPACES}


@dataclass
class ByteCorpus(FileCorpus):
    stream: IO[bytes]

    def blocks(self, size: int) -> Iterator[Block]:
        head = self.stream.read(len(codecs.BOM_UTF8)).removeprefix(codecs.BOM_UTF8)
        if head.startswith(_GZIP):
            raise ValueError("The corpus is compressed. Pipe it through gzip -dc.")
        chunks = chain([head], iter(lambda: self.stream.read(size), b""))
        for text in cut_between_words(chunk.replace(b"\r", b"") for chunk in chunks):
            yield Block.of(codecs.charmap_decode(text, "strict", _DISGUISE)[0].encode(), self.parts[0])

    @classmethod
    def of(cls, stream: IO[bytes]) -> "ByteCorpus":
        return cls([FilePart(Path("standard input"), "utf-8")], stream)


class WordIndex(dict[Hashable, int]):
    """Finds the tokens of a `ByteCorpus` among stored words."""

    def get(self, token: Any, default: Any = None) -> Any:
        return super().get(stored_word(token), default)


def stored_word(token: Any) -> str:
    """What Stanford keeps of a token, as Latin-1: up to a NUL, and up to 999 bytes less any broken character."""
    word = token.translate(_UNDISGUISE)
    if len(word) > _LONGEST_WORD:
        end = _LONGEST_WORD
        while end > _LONGEST_WORD - 3 and "\x80" <= word[end] < "\xc0":
            end -= 1
        word = word[:end]
    if word[0] == "\0":
        raise ValueError("The corpus has a word that starts with a NUL byte. If it is UTF-16, convert it to UTF-8.")
    return word.partition("\0")[0]
