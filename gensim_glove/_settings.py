"""Every argument of `GloVe`, declared once. Its constructor, help, checks, checkpoints and flags all follow from this.

Nothing heavy is imported, so that the command's help is instant.
"""

from __future__ import annotations

import enum
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, InitVar, dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from gensim_glove._base import checks
from gensim_glove._recipes import NEWEST, PAPER, find_recipe

if TYPE_CHECKING:
    from gensim.models import KeyedVectors
    from gensim.models.callbacks import CallbackAny2Vec

    from gensim_glove._base.files import PathLike
    from gensim_glove._model.cooccurrence import Cooccurrence
    from gensim_glove._text.corpus import Sentences
    from gensim_glove._text.corpus_files import CorpusFiles
    from gensim_glove._text.vocabulary import TrimRule
    from gensim_glove._training.objective import Weighting

MAX_VECTOR_SIZE = 65_536
MAX_WINDOW = 1_000_000
MAX_ZERO_PAIRS = 20
MAX_NGRAM = 100
MAX_BUCKETS = 2**31 - 1  # fastText's files count them in an int32.


class Unset(enum.Enum):
    """Stands for an argument that was not given. The model's attribute is then the recipe's value."""

    DEFAULT = enum.auto()

    def __repr__(self) -> str:
        return "<the recipe's>"


DEFAULT: Any = Unset.DEFAULT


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


@dataclass(eq=False, repr=False)
class GloVeSettings:
    """Word2Vec's arguments in its order, then GloVe's own. An `InitVar` does not become an attribute."""

    sentences: InitVar[Sentences | None] = _input(
        None, None, "Re-iterable lists of hashable tokens. A gensim corpus with get_texts(), or a Dask bag, will do."
    )
    corpus_file: InitVar[CorpusFiles | None] = _input(
        None, None, "Files or folders of text, perhaps compressed: a sentence a line, words between white space."
    )
    vector_size: int = _objective(
        DEFAULT, int, "Dimensions; those of the pretrained vectors, if any.", partial(_whole, high=MAX_VECTOR_SIZE)
    )
    alpha: float = _objective(0.025, float, "Sets AdaGrad's first rate. The paper's alpha is the exponent.", _number)
    window: int = _counting(
        5, int, "Largest distance between a word and its context.", _optional(_whole, high=MAX_WINDOW)
    )
    min_count: float = _words(DEFAULT, int, "Drop words that occur less often.", _number)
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
    trim_rule: InitVar[TrimRule | None] = _words(None, None, "Keeps or drops single words, as in Word2Vec.")
    sorted_vocab: int = _training(1, int, "0 leaves the words in order of first appearance.")
    batch_words: int = _ignored(10000, int)
    compute_loss: bool = _training(False, bool, "As in Word2Vec, but the loss is always computed.")
    callbacks: InitVar[Sequence[CallbackAny2Vec]] = _training((), None, "As in Word2Vec.")
    comment: str | None = _training(None, str, "Text to store with the model.")
    max_final_vocab: int | None = _words(None, int, "Keep at most this many words.", _optional(_whole, low=0))
    shrink_windows: bool = _ignored(True, bool)
    _: KW_ONLY
    cooccurrence: InitVar[Cooccurrence | None] = _input(
        None,
        None,
        "Counts to train on in place of a corpus. The model takes over the settings that they were counted with, "
        "and all their words unless min_count, max_final_vocab or trim_rule is given.",
    )
    recipe: int = _counting(
        DEFAULT,
        int,
        "Version of the method and its defaults; each gives the same vectors in every release. By default that of "
        "an existing checkpoint, or else the newest.",
        lambda _, version: find_recipe(version).version,
    )
    x_max: float = _objective(DEFAULT, float, "Count at which a pair reaches full weight in the loss.", _positive)
    exponent: float = _objective(0.75, float, "A lower count x has the weight (x / x_max) ** exponent.", _number)
    weighting: Weighting | None = _objective(
        None, None, "Replaces that function: takes an array of counts, returns their weights. Threads call it."
    )
    distance_weighting: str = _counting(
        "linear", ("linear", "harmonic", "uniform"), "Two words d apart count (window - d + 1) / window, 1 / d or 1."
    )
    symmetric: bool = _counting(True, bool, "If false, only X[earlier word, later word] is counted.")
    adagrad: str = _objective(
        "row", ("row", "coordinate"), "One sum for each vector, or Stanford's update with one for each coordinate."
    )
    grad_clip: float = _objective(100.0, float, "Bound on a coordinate's gradient in Stanford's update.", _positive)
    zero_pairs: float = _objective(
        DEFAULT,
        float,
        "Unseen pairs to draw for each pair that was seen, anew in each epoch. 0 turns it off.",
        partial(_number, high=MAX_ZERO_PAIRS),
    )
    zero_weight: float = _objective(DEFAULT, float, "The weight of a drawn pair in the loss.", _number)
    zero_count: float = _objective(DEFAULT, float, "The count that a drawn pair is trained towards.", _positive)
    weight_decay: float = _objective(DEFAULT, float, "Pull of the vectors towards zero. 0 turns it off.", _number)
    pretrained: InitVar[KeyedVectors | None] = _training(None, str, "Vectors to start from. The model keeps a copy.")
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
    temp_dir: PathLike | None = _resource(None, str, "Where the rest goes; by default, the system's temporary folder.")
    checkpoint: PathLike | None = _training(
        None, str, "Folder in which to store the counts and each epoch. After a crash, the same call carries on."
    )
    client: Any = _resource(None, None, "A distributed.Client: count and train on this Dask cluster.")
    progress: bool = _resource(False, None, "Show progress bars.")

    _defaulted = frozenset[str]()  # The settings for which the user has neither given nor assigned a value.

    def __post_init__(self, *inputs: Any) -> None:
        """Fill in the recipe's defaults. `GloVe` makes use of the inputs, which are the values of the `InitVar`s."""
        self.recipe = NEWEST.version if self.recipe is DEFAULT else self.recipe
        defaults = vars(find_recipe(self.recipe).defaults)
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is DEFAULT}
        vars(self).update(unset, _defaulted=frozenset(unset))
        implying = [name for name in ("min_n", "max_n", "bucket") if getattr(self, name) is not None]
        if self.subwords is None:
            self.subwords = bool(implying)
        elif implying and not self.subwords:
            raise ValueError(f"{implying[0]} has no effect with subwords=False. Leave one of them out.")

    def __setattr__(self, name: str, value: Any) -> None:
        super().__setattr__(name, value)
        if name in self._defaulted:
            self._defaulted -= {name}


SETTINGS: dict[str, Setting] = {
    name: declared.metadata["setting"] for name, declared in GloVeSettings.__dataclass_fields__.items()
}
ATTRIBUTES = [name for name in SETTINGS if not GloVeSettings.__annotations__[name].startswith("InitVar")]
# Dask and others take a dataclass for a plain record of its fields, which a model is not.
for _name in {"__dataclass_fields__", "__dataclass_params__", *SETTINGS} - {*ATTRIBUTES}:
    delattr(GloVeSettings, _name)


def names_in(group: Group) -> list[str]:
    return [name for name, setting in SETTINGS.items() if setting.group is group]


def checked(holder: GloVeSettings) -> GloVeSettings:
    """A copy of a model's settings as they are now, in their plain types."""
    copy = object.__new__(GloVeSettings)
    for name in ATTRIBUTES:
        check, value = SETTINGS[name].check, known(holder, name) if name == "x_max" else getattr(holder, name)
        setattr(copy, name, check(name, value) if check else value)
    return copy


def known(holder: GloVeSettings, name: str) -> Any:
    if (value := getattr(holder, name)) is None:
        raise TypeError(f"{name} is None, as in a model from Stanford's files, which do not record it. Set it first.")
    return value


def describe(name: str) -> str:
    """A setting's meaning, and its defaults in the newest recipe and in the paper."""
    setting = SETTINGS[name]
    default = getattr(NEWEST.defaults, name, None) if setting.default is DEFAULT else setting.default
    if default in (None, ()) or setting.group is Group.IGNORED:
        return setting.meaning
    if hasattr(NEWEST.by_size, name):
        first, *_, last = getattr(NEWEST.by_size, name)
        default = f"from {first} for a small text to {last} for a large one, and {default} for a matrix"
    return f"{setting.meaning} Default: {default}" + (f"; paper: {PAPER[name]}." if name in PAPER else ".")


def parameters_section() -> str:
    entries = [(name, describe(name)) for name in SETTINGS if SETTINGS[name].group is not Group.IGNORED]
    entries.append((", ".join(names_in(Group.IGNORED)), describe("sg")))
    lines = (f"{name}\n{textwrap.indent(textwrap.fill(text, 108), '    ')}" for name, text in entries)
    return "\n".join(["Parameters", "----------", *lines])
