"""What a word of raw text is. The classes of characters come from `regex`; the loop over the text is native."""

import unicodedata
import warnings
from functools import cache, lru_cache

import numpy as np

from gensim_glove import _words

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
    between them. Soft hyphens are deleted. All else separates words, hyphens and apostrophes too. A script that is
    written without spaces, such as Chinese or Thai, gives whole clauses, and a warning.

    Examples
    --------
    >>> tokenize("The café's H1N1 cases.")
    ['the', 'café', 's', 'h1n1', 'cases']
    """
    if not isinstance(text, str):
        raise TypeError(f"tokenize takes one string, not a {type(text).__name__}. For many, use Documents.")
    return words_in(as_utf8(text)).decode().split()


def as_utf8(text: str) -> bytes:
    """Half a surrogate pair, as cut-off tweets have, is no part of a word, and neither is its replacement."""
    return text.encode(errors="replace")


def words_in(text: bytes) -> bytes:
    """Tokenise valid UTF-8: each word is followed by a space, and line ends are kept."""
    words, lacks_spaces = _words.find_words(text, _kinds(), _fold)
    if lacks_spaces:
        warnings.warn(
            "Some text is in a script that is written without spaces, so whole clauses are taken for words. "
            "Pass a word segmenter as Documents(..., tokenizer=), or put spaces between the words first.",
            stacklevel=1,  # From one place, so that it is shown once.
        )
    return words


@lru_cache(maxsize=1 << 16)
def _fold(word: bytes) -> bytes:
    return unicodedata.normalize("NFC", word.decode().lower()).encode()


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
