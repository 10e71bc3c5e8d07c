"""What a word of raw text is. The classes of characters come from `regex`; the loop over the text is native."""

import re
import unicodedata
from collections.abc import Callable
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import Any

import numpy as np

from gensim_glove import _words

Rewrite = Callable[[bytes], bytes]

MAX_WORD_BYTES = 10_000_000
_LONG_WORD = re.compile(rb"(?<!\S)\S{%d}" % (MAX_WORD_BYTES + 1))
_MANY_MARKS = re.compile(r"\W{32,}")
_LONGEST_CACHED = 100

# In a syntax that the tokenizer of a Model2Vec folder understands too.
_LETTER, _MARK, _JOINER = r"\p{L}\p{N}", r"\p{M}", r"\p{Pc}\u200c\u200d"
_WORD_OF = "[{0}][{0}{1}]*(?:[{2}]+[{0}{1}]+)*"
WORD = _WORD_OF.format(_LETTER, _MARK, _JOINER)
# The scripts that ICU has dictionaries for. The last four letters, such as the ー of サーバー, belong to no script.
_SCRIPTS = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\u30fc\uff70\uff9e\uff9f"
_UNSPACED_LETTER = rf"[[{_SCRIPTS}]&&[\p{{L}}\p{{Nl}}]]"
_UNSPACED_RUN = rf"{_UNSPACED_LETTER}(?:[\u200c\u200d]*[{_UNSPACED_LETTER}{_MARK}])*"
_SPACED_WORD = _WORD_OF.format(f"[[{_LETTER}]&&[^{_UNSPACED_LETTER}]]", _MARK, _JOINER)
RUN_OR_WORD = f"({_UNSPACED_RUN})|({_SPACED_WORD})"
INVISIBLE = r"[\u00ad\u2060]"  # The soft hyphen and the word joiner only steer the breaking of lines.
_CHANGED_BY_FOLDING = r"[[\p{Changes_When_Lowercased}\P{NFC_Quick_Check=Yes}\P{ccc=0}]--[A-Z]]"

_CLASSES = {
    _words.LETTER: f"[{_LETTER}]",
    _words.MARK: f"[{_MARK}]",
    _words.JOINER: f"[{_JOINER}]",
    _words.INVISIBLE: INVISIBLE,
    _words.UNSTABLE: rf"[{_UNSPACED_LETTER}{_CHANGED_BY_FOLDING}]",
}


def tokenize(text: str) -> list[str]:
    """Split raw text of any script into lower-case words, in Unicode's composed form (NFC).

    A word is a run of letters and digits, with their combining marks and any underscores or zero-width joiners
    between them. Soft hyphens are deleted, and İ becomes a plain i. All else separates words, hyphens and apostrophes
    too. Chinese, Japanese, Thai, Lao, Khmer and Burmese, which have no spaces, are split by ICU's dictionaries.

    Examples
    --------
    >>> tokenize("The café's H1N1 cases.")
    ['the', 'café', 's', 'h1n1', 'cases']
    >>> tokenize("WiFi信号不好")
    ['wifi', '信号', '不好']
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes one string, not a {type(text).__name__}. For many, use Documents.")
    return tokenize_by(words_in, text)


def tokenize_unsegmented(text: str) -> list[str]:
    """As `tokenize`, but a clause without spaces stays whole. Some stored vectors have such keys."""
    return tokenize_by(unsegmented_words_in, text)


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
    return _words.find_words(text, _kinds(), fold or _spelled)


def is_unspaced(word: str) -> bool:
    """Whether any of it is in a script that is written without spaces."""
    return compiled(_UNSPACED_LETTER).search(word) is not None


@cache
def compiled(pattern: str) -> Any:
    import regex  # Text that is tokenised already need not wait for it.

    return regex.compile(pattern, regex.VERSION1)


def _spelled(word: bytes) -> bytes:
    return _segmented(word) if len(word) <= _LONGEST_CACHED else _segmented.__wrapped__(word)


@lru_cache(maxsize=1 << 16)
def _segmented(word: bytes) -> bytes:
    """Folded, and with spaces between its words if it is a clause."""
    if not is_unspaced(clause := (folded := _folded(word)).decode()):
        return folded
    from icu4py.breakers import WordBreaker  # Other scripts need not wait for it.

    parts = compiled(RUN_OR_WORD).findall(clause)
    return " ".join(spaced or " ".join(WordBreaker(run, "")) for run, spaced in parts).encode()


def _folded(word: bytes) -> bytes:
    """`lower` turns İ into an i and a second dot."""
    composed = unicodedata.normalize("NFC", _MANY_MARKS.sub(_in_canonical_order, word.decode().lower()))
    return unicodedata.normalize("NFC", composed.replace("i\u0307", "i")).encode()


unsegmented_words_in: Rewrite = partial(words_in, fold=_folded)


def _in_canonical_order(marks: re.Match[str]) -> str:
    """`normalize` would sort them too, but in quadratic time."""
    parts = "".join(unicodedata.normalize("NFD", mark) for mark in marks[0])
    runs = groupby(parts, lambda mark: unicodedata.combining(mark) > 0)
    return "".join("".join(sorted(run, key=unicodedata.combining)) for _, run in runs)


@cache
def _kinds() -> bytes:
    codes = np.arange(_words.N_CHARACTERS, dtype="<u4")
    codes[0xD800:0xE000] = 0  # Surrogates do not decode.
    characters, kinds = codes.tobytes().decode("utf-32-le"), np.zeros(len(codes), np.uint8)
    for bit, members in _CLASSES.items():
        for run in compiled(f"{members}+").finditer(characters):
            kinds[run.start() : run.end()] |= int(bit)
    return kinds.tobytes()
