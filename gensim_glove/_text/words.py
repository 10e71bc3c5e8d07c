"""What a word of raw text is. The classes of characters come from `regex`; the loop over the text is native."""

import re
import unicodedata
import warnings
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import groupby

import numpy as np

from gensim_glove import _words

Rewrite = Callable[[bytes], bytes]

MAX_WORD_BYTES = 10_000_000
_LONG_WORD = re.compile(rb"(?<!\S)\S{%d}" % (MAX_WORD_BYTES + 1))
_MANY_MARKS = re.compile(r"\W{32,}")
_LONGEST_CACHED = 100

# In a syntax that the tokenizer of a Model2Vec folder understands too.
_LETTER, _MARK, _JOINER = r"\p{L}\p{N}", r"\p{M}", r"\p{Pc}\u200c\u200d"
WORD = f"[{_LETTER}][{_LETTER}{_MARK}]*(?:[{_JOINER}]+[{_LETTER}{_MARK}]+)*"
INVISIBLE = r"[\u00ad\u2060]"  # The soft hyphen and the word joiner only steer the breaking of lines.

_CLASSES = {
    _words.LETTER: f"[{_LETTER}]",
    _words.MARK: f"[{_MARK}]",
    _words.JOINER: f"[{_JOINER}]",
    _words.INVISIBLE: INVISIBLE,
    _words.UNSTABLE: r"[[\p{Changes_When_Lowercased}\P{NFC_Quick_Check=Yes}\P{ccc=0}]--[A-Z]]",
    # Line_Break=SA is Thai, Lao, Khmer, Burmese and their neighbours.
    _words.UNSPACED: r"[[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}]&&\p{L}]",
}


def tokenize(text: str) -> list[str]:
    """Split raw text of any script into lower-case words, in Unicode's composed form (NFC).

    A word is a run of letters and digits, with their combining marks and any underscores or zero-width joiners
    between them. Soft hyphens are deleted, and İ becomes a plain i. All else separates words, hyphens and apostrophes
    too. A script that is written without spaces, such as Chinese or Thai, gives whole clauses, and a warning.

    Examples
    --------
    >>> tokenize("The café's H1N1 cases.")
    ['the', 'café', 's', 'h1n1', 'cases']
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes one string, not a {type(text).__name__}. For many, use Documents.")
    return tokenize_by(words_in, text)


def tokenize_by(find_words: Rewrite, text: str) -> list[str]:
    return find_words(as_utf8(text)).decode().split()


def refuse_long_words(text: str, place: str, number: int) -> None:
    if 4 * len(text) > MAX_WORD_BYTES and _LONG_WORD.search(as_utf8(text)):
        raise long_word(place, number)


def long_word(place: str, number: int) -> ValueError:
    return ValueError(
        f"{place} {number} has a word longer than the limit of {MAX_WORD_BYTES:,} bytes. "
        "Put spaces between its words, or check that the file is text."
    )


def as_utf8(text: str) -> bytes:
    """Half a surrogate pair, as cut-off tweets have, is no part of a word, and neither is its replacement."""
    return text.encode(errors="replace")


def words_in(text: bytes, fold: Rewrite | None = None) -> bytes:
    """Tokenise valid UTF-8: each word is followed by a space, and line ends are kept. `fold` spells a word."""
    words, lacks_spaces = _words.find_words(text, _kinds(), fold or _fold)
    if lacks_spaces:
        warnings.warn(
            "Some text is in a script that is written without spaces, so whole clauses are taken for words. "
            "Pass a word segmenter as Documents(..., tokenizer=), or put spaces between the words first.",
            stacklevel=1,  # From one place, so that it is shown once.
        )
    return words


def _fold(word: bytes) -> bytes:
    return _folded(word) if len(word) <= _LONGEST_CACHED else _folded.__wrapped__(word)


@lru_cache(maxsize=1 << 16)
def _folded(word: bytes) -> bytes:
    """`lower` turns İ into an i and a second dot."""
    composed = unicodedata.normalize("NFC", _MANY_MARKS.sub(_in_canonical_order, word.decode().lower()))
    return unicodedata.normalize("NFC", composed.replace("i\u0307", "i")).encode()


def _in_canonical_order(marks: re.Match[str]) -> str:
    """`normalize` would sort them too, but in quadratic time."""
    parts = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(parts, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


@cache
def _kinds() -> bytes:
    import regex  # Text that is tokenised already need not wait for it.

    codes = np.arange(_words.N_CHARACTERS, dtype="<u4")
    codes[0xD800:0xE000] = 0  # Surrogates do not decode.
    characters, kinds = codes.tobytes().decode("utf-32-le"), np.zeros(len(codes), np.uint8)
    for bit, members in _CLASSES.items():
        for run in regex.finditer(f"{members}+", characters, regex.VERSION1):
            kinds[run.start() : run.end()] |= int(bit)
    return kinds.tobytes()
