"""The flags of Stanford's programs, with their defaults. Unlike there, the values are checked."""

import argparse
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from gensim_glove._base import checks


class Flag(NamedTuple):
    name: str
    kind: Callable[[str], Any]
    default: Any
    meaning: str


class Tool(NamedTuple):
    summary: str
    example: str
    flags: list[Flag]


def _parse(check: Callable[..., float], text: str, **limits: float) -> float:
    try:
        return check("it", float(text), **limits)
    except (TypeError, ValueError) as error:
        raise argparse.ArgumentTypeError(str(error).rstrip(".")) from None


def _whole(low: int, high: float = float("inf")) -> Callable[[str], float]:
    return partial(_parse, checks.integer, low=low, high=high)


_POSITIVE, _NOT_NEGATIVE = partial(_parse, checks.number, zero=False), partial(_parse, checks.number)
_SWITCH = _whole(0, 1)
_UNUSED = "accepted, but not needed"
_VERBOSE = Flag("verbose", _whole(0), 2, "0 reports only warnings and errors")
_VOCAB = Flag("vocab-file", str, "vocab.txt", "the words, whose line numbers are their ids")
_SEED = Flag("seed", _whole(0, 2**32 - 1), 0, "0 picks one at random")

TOOLS = {
    "vocab_count": Tool(
        "list the words of a corpus, most frequent first",
        "-min-count 5 < corpus.txt > vocab.txt",
        [
            Flag("min-count", _whole(0), 1, "drop words that occur less often"),
            Flag("max-vocab", _whole(0), 0, "keep at most this many words; 0 keeps all"),
            _VERBOSE,
        ],
    ),
    "cooccur": Tool(
        "count the pairs of words in a corpus",
        "-window-size 10 < corpus.txt > cooccurrence.bin",
        [
            _VOCAB,
            Flag("window-size", _whole(1), 15, "largest distance counted"),
            Flag("symmetric", _SWITCH, 1, "0 counts only (earlier word, later word)"),
            Flag("distance-weighting", _SWITCH, 1, "1 adds 1/d for two words d apart, 0 adds 1"),
            Flag("memory", _POSITIVE, 3.0, "bound on tokens and counts in memory, in GiB"),
            Flag("overflow-file", str, "overflow", "temporary files go to the folder of this name"),
            Flag("max-product", _whole(0), None, _UNUSED),
            Flag("overflow-length", _whole(0), None, _UNUSED),
            _VERBOSE,
        ],
    ),
    "shuffle": Tool(
        "put records in a random order, which only Stanford's own trainer needs",
        "< cooccurrence.bin > cooccurrence.shuf.bin",
        [
            Flag("memory", _POSITIVE, 2.0, "bound on the records waiting in memory, in GiB"),
            Flag("array-size", _whole(1), None, "the same bound, in records"),
            Flag("temp-file", str, "temp_shuffle", "the temporary file goes to the folder of this name"),
            _SEED,
            _VERBOSE,
        ],
    ),
    "glove": Tool(
        "train the published GloVe on records",
        "-x-max 10 -iter 15 -binary 2",
        [
            Flag("input-file", str, "cooccurrence.shuf.bin", "the records, in any order"),
            _VOCAB,
            Flag("vector-size", _whole(1), 50, "dimensions"),
            Flag("iter", _whole(0), 25, "epochs"),
            Flag("threads", _whole(1), 8, "they do not change the result"),
            Flag("eta", _POSITIVE, 0.05, "learning rate"),
            Flag("alpha", _NOT_NEGATIVE, 0.75, "exponent of the weighting"),
            Flag("x-max", _POSITIVE, 100.0, "count at which a pair reaches full weight"),
            Flag("grad-clip", _POSITIVE, 100.0, "bound on each coordinate of a gradient"),
            _SEED,
            Flag("save-file", str, "vectors", "name of the output, without its suffix"),
            Flag("binary", _whole(0, 2), 0, "0 writes .txt, 1 .bin, 2 both"),
            Flag("model", _whole(0, 3), 2, "the .txt has 0 all parameters, 1 word, 2 word + context, 3 both vectors"),
            Flag("write-header", _SWITCH, 0, "1 starts the .txt with its numbers of rows and columns"),
            Flag("save-gradsq", _SWITCH, 0, "1 saves AdaGrad's sums"),
            Flag("gradsq-file", str, None, "saves them under this name, in place of gradsq"),
            Flag("checkpoint-every", _whole(0), 0, "also save after every so many epochs"),
            Flag("save-init-param", _SWITCH, 0, "1 also saves before training, as epoch 000"),
            Flag("load-init-param", _SWITCH, 0, "1 starts from -init-param-file"),
            Flag("init-param-file", str, "vectors.000.bin", "saved parameters"),
            Flag("load-init-gradsq", _SWITCH, 0, "1 starts from -init-gradsq-file"),
            Flag("init-gradsq-file", str, "gradsq.000.bin", "saved sums"),
            _VERBOSE,
        ],
    ),
}
