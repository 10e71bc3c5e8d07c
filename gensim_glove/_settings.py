"""Every argument of `GloVe`, declared once. Its constructor, help, checks, checkpoints and flags all follow from this.

Nothing heavy is imported, so that the command's help is instant.
"""

import enum
import textwrap
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, fields
from functools import partial
from os import PathLike
from typing import Any, NamedTuple

from gensim_glove._base import checks

MAX_VECTOR_SIZE = 65_536
MAX_WINDOW = 1_000_000
MAX_ZERO_PAIRS = 20
MAX_NGRAM = 100
MAX_BUCKETS = 2**31 - 1  # fastText's files count them in an int32.

PAPER = {
    "alpha": 0.05,
    "window": 10,
    "sample": 0,
    "distance_weighting": "harmonic",
    "x_max": 100.0,
    "adagrad": "coordinate",
    "zero_pairs": 0.0,
    "weight_decay": 0.0,
}
# The arguments that do not become attributes of a model.
INPUTS = "sentences", "corpus_file", "trim_rule", "callbacks", "cooccurrence", "pretrained"
# None in a model from Stanford's files. Its program, its demo and the paper disagree on them, so no default is safe.
UNRECORDED = {"x_max", "window"}


class Group(enum.Enum):
    INPUT = "input"
    WORDS = "vocabulary"
    COUNTING = "counting"
    OBJECTIVE = "loss and update"
    TRAINING = "training"
    SUBWORDS = "subwords"
    RESOURCES = "resources"  # None of these changes a result.
    IGNORED = "ignored"


class Setting(NamedTuple):
    group: Group
    default: Any
    flag: Any  # What its flag takes: a type, a tuple of choices, or None if it has no flag.
    meaning: str
    check: Callable[[str, Any], Any] | None  # Returns the value in its plain type.


def _setting(group: Group, default: Any, flag: Any, meaning: str, check: Any = None) -> Any:
    if isinstance(flag, tuple):
        check = partial(checks.choice, choices=flag)
    return field(default=default, metadata={"setting": Setting(group, default, flag, meaning, check)})


def _optional(check: Callable[..., Any], **limits: Any) -> Callable[[str, Any], Any]:
    return lambda name, value: None if value is None else check(name, value, **limits)


_input, _words, _counting, _objective, _training, _subword, _resource, _ = (partial(_setting, group) for group in Group)
_ignored = partial(_setting, Group.IGNORED, meaning="Accepted and stored, without effect.")
_number, _positive, _whole = checks.number, partial(checks.number, zero=False), checks.integer
_BY_SIZE = "Unless it is given, it follows the size of a text."


@dataclass(frozen=True)
class Settings:
    """Word2Vec's arguments in its order, then GloVe's own; checked, and in their plain types."""

    sentences: Iterable[Iterable[Hashable]] | None = _input(
        None, None, "Re-iterable lists of hashable tokens. A gensim corpus with get_texts(), or a Dask bag, will do."
    )
    corpus_file: Any = _input(
        None, None, "Files or folders of text, perhaps compressed: a sentence a line, words between white space."
    )
    vector_size: int = _objective(
        100, int, "Dimensions; those of the pretrained vectors, if any.", partial(_whole, high=MAX_VECTOR_SIZE)
    )
    alpha: float = _objective(0.025, float, "Sets AdaGrad's first rate. The paper's alpha is the exponent.", _number)
    window: int = _counting(
        5, int, "Largest distance between a word and its context.", partial(_whole, high=MAX_WINDOW)
    )
    min_count: float = _words(5, int, "Drop words that occur less often.", _number)
    max_vocab_size: int | None = _training(
        None, int, "Prune rare words while reading, as Word2Vec does.", _optional(_number)
    )
    sample: float | None = _counting(
        1e-4, float, "Thin out words more frequent than this share of the corpus. 0 turns it off.", _optional(_number)
    )
    seed: int | None = _training(
        1, int, "Of the starting vectors and the order of training.", _optional(_whole, low=0, high=2**32 - 1)
    )
    workers: int | None = _resource(None, int, "Threads; by default, one for each usable core.", _optional(_whole))
    min_alpha: float = _ignored(0.0001, float)
    sg: int = _ignored(0, int)
    hs: int = _ignored(0, int)
    negative: int = _ignored(5, int)
    ns_exponent: float = _ignored(0.75, float)
    cbow_mean: int = _ignored(1, int)
    hashfxn: Callable[[Any], int] = _ignored(hash, None)
    epochs: int = _training(5, int, "Passes over the counts.", _whole)
    null_word: int = _ignored(0, int)
    trim_rule: Callable[[Any, int, float], int] | None = _words(
        None, None, "Keeps or drops single words, as in Word2Vec."
    )
    sorted_vocab: int = _training(1, int, "0 leaves the words in order of first appearance.")
    batch_words: int = _ignored(10000, int)
    compute_loss: bool = _training(False, bool, "As in Word2Vec, but the loss is always computed.")
    callbacks: Sequence[Any] = _training((), None, "As in Word2Vec.")
    comment: str | None = _training(None, str, "Text to store with the model.")
    max_final_vocab: int | None = _words(None, int, "Keep at most this many words.", _optional(_whole, low=0))
    shrink_windows: bool = _ignored(True, bool)
    _: KW_ONLY
    cooccurrence: Any = _input(
        None,
        None,
        "A Cooccurrence to train on in place of a corpus. The model takes over the settings that it was counted "
        "with, and refuses others. The default of min_count applies only to partial counts.",
    )
    x_max: float = _objective(
        10.0, float, f"Count at which a pair reaches full weight in the loss. {_BY_SIZE}", _positive
    )
    exponent: float = _objective(0.75, float, "A lower count x has the weight (x / x_max) ** exponent.", _number)
    weighting: Callable[[Any], Any] | None = _objective(
        None, None, "Replaces that function: takes an array of counts, returns their weights. Threads call it."
    )
    distance_weighting: str = _counting(
        "linear", ("linear", "harmonic", "uniform"), "Two words d apart count (window - d + 1) / window, 1 / d or 1."
    )
    max_copies: int | None = _counting(
        None,
        int,
        "A passage that the text repeats, such as a footer, counts this often, or more if its words are common "
        "elsewhere. 0 counts every copy. By default 2, or 0 with sample=0.",
        _optional(_whole, low=0),
    )
    symmetric: bool = _counting(True, bool, "If false, only X[earlier word, later word] is counted.")
    adagrad: str = _objective(
        "row", ("row", "coordinate"), "One sum for each vector, or Stanford's update with one for each coordinate."
    )
    grad_clip: float = _objective(100.0, float, "Bound on a coordinate's gradient in Stanford's update.", _positive)
    zero_pairs: float = _objective(
        2.25,
        float,
        "Unseen pairs to draw for each pair that was seen, anew in each epoch. 0 turns it off.",
        partial(_number, high=MAX_ZERO_PAIRS),
    )
    zero_weight: float = _objective(0.085, float, f"The weight of a drawn pair in the loss. {_BY_SIZE}", _number)
    zero_count: float = _objective(
        0.05, float, f"The count that a drawn pair is trained towards. {_BY_SIZE}", _positive
    )
    weight_decay: float = _objective(
        0.015, float, f"Pull of the vectors towards zero; 0 turns it off. {_BY_SIZE}", _number
    )
    pretrained: Any = _training(None, str, "KeyedVectors to start from. The model keeps a copy.")
    anchor: float = _objective(0.1, float, "Pull of words towards their pretrained vectors. 0 turns it off.", _number)
    keep_pretrained: bool = _training(False, bool, "Also list the pretrained words that the corpus lacks, unchanged.")
    tol: float | None = _training(
        None, float, "Stop when an epoch changes the loss by less than this share of it.", _optional(_number)
    )
    subwords: bool | None = _subword(
        None,
        bool,
        "Give unseen words vectors from their spelling, as FastText does. Implied by min_n, max_n or bucket.",
    )
    min_n: int | None = _subword(
        None, int, "Shortest character n-gram; 3 by default.", _optional(_whole, low=0, high=MAX_NGRAM)
    )
    max_n: int | None = _subword(
        None, int, "Longest character n-gram; 6 by default.", _optional(_whole, low=0, high=MAX_NGRAM)
    )
    bucket: int | None = _subword(
        None,
        int,
        "Rows of the table that n-grams are hashed into. By default it follows the size of the vocabulary.",
        _optional(_whole, low=0, high=MAX_BUCKETS),
    )
    word_ngrams: int = _ignored(1, int)
    encoding: str = _input("utf-8-sig", None, "Of corpus_file.")
    memory: int | str | None = _resource(
        None, str, "Bound on token ids and counts in memory, such as 2GB. By default, half of what is available."
    )
    temp_dir: str | PathLike[str] | None = _resource(
        None, str, "Where the rest goes; by default, the system's temporary folder."
    )
    checkpoint: str | PathLike[str] | None = _training(
        None, str, "Folder in which to store the counts and each epoch. After a crash, the same call carries on."
    )
    client: Any = _resource(None, None, "A distributed.Client: count and train on this Dask cluster.")
    progress: bool = _resource(False, None, "Show progress bars.")

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            if setting.check is not None:
                object.__setattr__(self, name, setting.check(name, getattr(self, name)))

    @classmethod
    def of(cls, model: Any) -> "Settings":
        """A model's attributes as they are now. Defaults stand in for those that it does not know."""
        values = {name: getattr(model, name) for name in SETTINGS if name not in INPUTS}
        return cls(**{name: value for name, value in values.items() if value is not None or name not in UNRECORDED})

    @property
    def is_per_coordinate(self) -> bool:
        return self.adagrad == "coordinate"


SETTINGS: dict[str, Setting] = {declared.name: declared.metadata["setting"] for declared in fields(Settings)}


def names_in(group: Group) -> list[str]:
    return [name for name, setting in SETTINGS.items() if setting.group is group]


def describe(name: str) -> str:
    """A setting's meaning, its default, and the paper's."""
    setting = SETTINGS[name]
    if setting.default in (None, ()) or setting.group is Group.IGNORED:
        return setting.meaning
    return f"{setting.meaning} Default: {setting.default}" + (f"; paper: {PAPER[name]}." if name in PAPER else ".")


def parameters_section() -> str:
    entries = [(name, describe(name)) for name in SETTINGS if SETTINGS[name].group is not Group.IGNORED]
    entries.append((", ".join(names_in(Group.IGNORED)), describe("sg")))
    lines = (f"{name}\n{textwrap.indent(textwrap.fill(text, 108), '    ')}" for name, text in entries)
    return "\n".join(["Parameters", "----------", *lines])
