"""What earlier releases stored, in today's terms. No other module asks how old a file is.

Version 1 of models and checkpoints, and version 2 with "recipe": 1, were trained by the first method: two vectors a
word, no neighbours, and another loss. Its arrays are today's, and the plan leaves such a model untied.
"""

import sys
import unicodedata

from gensim.utils import tokenize

from gensim_glove._text.words import words_in
from gensim_glove._vectors import context_map

# Modules that have moved, under the names that stored pickles have for them.
sys.modules["gensim_glove._base.context_map"] = context_map

# The ways in which versions 1 and 2 found words. Models that went on from such a checkpoint store these names.


def _runs_of_letters(text: bytes) -> bytes:
    lines = text.decode().replace("\r", "\n").split("\n")
    return "\n".join(" ".join(tokenize(line, lowercase=True)) + " " for line in lines).encode()


def _words_with_dots(text: bytes) -> bytes:
    """İ became an i and a second dot."""
    return words_in(text, lambda word: unicodedata.normalize("NFC", word.decode().lower()).encode())
