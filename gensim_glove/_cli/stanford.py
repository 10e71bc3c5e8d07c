"""Stanford's four programs. Words are bytes to them, which Latin-1 carries through unchanged."""

import logging
import os
import sys
from collections import Counter
from dataclasses import dataclass, replace
from typing import IO, Any

from gensim.models.callbacks import CallbackAny2Vec

from gensim_glove._base.files import expand_home
from gensim_glove._base.outputs import check_writable, refuse_overwriting, together
from gensim_glove._base.resources import MIN_MEMORY
from gensim_glove._base.threads import Threads
from gensim_glove._formats.gathering import UNKNOWN_KEY
from gensim_glove._model import stanford_layout
from gensim_glove._model.backends import resources_of
from gensim_glove._model.cooccurrence import Cooccurrence, stanford_records
from gensim_glove._model.counting import count_corpus
from gensim_glove._model.glove import GloVe
from gensim_glove._settings import Settings
from gensim_glove._stanford import count_files as files
from gensim_glove._stanford.byte_corpus import ByteCorpus, WordIndex, stored_word
from gensim_glove._stanford.parameter_files import read_parameters
from gensim_glove._stanford.shuffling import CHUNK_RECORDS, shuffled
from gensim_glove._stanford.ties import last_positions, most_frequent
from gensim_glove._text.tokens import TokenizedText

logger = logging.getLogger(__name__)

_BYTES = "latin-1"
_GIB, _LARGEST_ID = 1 << 30, 2**31 - 1
_AS_SIGNED = bytes((byte + 128) % 256 for byte in range(256))


def vocab_count(min_count: int, max_vocab: int) -> None:
    resources = resources_of(Settings())
    with Threads(resources.workers) as threads:
        text = TokenizedText(ByteCorpus.of(_input()), resources, threads, keep_ids=max_vocab > 0)
    census = text.census()
    counts: Counter[str] = Counter()
    for token, count in zip(census.keys, census.counts.tolist()):
        counts[stored_word(token)] += count
    if UNKNOWN_KEY in counts:
        raise ValueError(f"The corpus has the word {UNKNOWN_KEY}, which glove reserves. Rename it, to <raw_unk> say.")

    def rank(word: str) -> tuple[int, bytes]:  # Ties go as Stanford's do on x86, where a char is signed.
        return -counts[word], f"{word}\0".encode(_BYTES).translate(_AS_SIGNED)

    words = [word for word, count in counts.items() if count >= min_count]
    if 0 < max_vocab < len(words):
        words = most_frequent(counts, max_vocab, last_positions(text, census.keys))
    words.sort(key=rank)
    files.write_vocab(sys.stdout.buffer, words, [counts[word] for word in words], _BYTES)
    level = logging.INFO if words else logging.WARNING
    logger.log(level, "%i tokens, %i distinct words, %i kept", census.n_tokens, len(counts), len(words))


def cooccur(
    vocab_file: str,
    window_size: int,
    symmetric: int,
    distance_weighting: int,
    memory: float,
    overflow_file: str,
    **_: int,
) -> None:
    keys = files.read_vocab(vocab_file, _BYTES)[0]
    weighting = "harmonic" if distance_weighting else "uniform"
    counting: dict[str, Any] = {"window": window_size, "symmetric": bool(symmetric), "distance_weighting": weighting}
    settings = replace(_limited(int(memory * _GIB), overflow_file), sample=0, **counting)
    counts = count_corpus(ByteCorpus.of(_input()), settings, WordIndex(zip(keys, range(len(keys)))))
    files.write_records(sys.stdout.buffer, stanford_records(counts))
    logger.info("%i tokens, %i records", counts.n_tokens, sum(stripe.n_cells for stripe in counts.stripes))


def shuffle(memory: float, array_size: int | None, temp_file: str, seed: int) -> None:
    n_bytes = array_size * files.RECORD.itemsize if array_size else int(memory * _GIB)
    resources = resources_of(_limited(n_bytes, temp_file))
    chunks = files.read_records(_input(), _LARGEST_ID, chunk_records=CHUNK_RECORDS)
    files.write_records(sys.stdout.buffer, shuffled(chunks, seed or None, resources))


def glove(**flags: Any) -> None:
    saver, every = _Saver(flags), flags["checkpoint_every"]
    epochs = [*[0] * flags["save_init_param"], *(range(every, flags["iter"] + 1, every) if every else ()), None]
    outputs = [name for epoch in epochs for pair in saver.files(epoch) for name in pair if name]
    starts = [flags[f"init_{kind}_file"] for kind in ("param", "gradsq") if flags[f"load_init_{kind}"]]
    refuse_overwriting(outputs, [flags["vocab_file"], flags["input_file"], *starts])
    check_writable(*outputs)
    model = GloVe.paper(
        **{name: flags[name] for name in ("vector_size", "x_max", "grad_clip")},
        alpha=flags["eta"],
        exponent=flags["alpha"],
        workers=flags["threads"],
        seed=flags["seed"] or None,
    )
    counts = Cooccurrence.from_stanford(flags["vocab_file"], flags["input_file"], encoding=_BYTES)
    stanford_layout.set_words(model, counts.index_to_key, counts.frequencies)
    shape = len(model.wv), model.vector_size
    if flags["load_init_param"]:
        stanford_layout.set_parameters(model, read_parameters(flags["init_param_file"], *shape))
    if flags["load_init_gradsq"]:
        stanford_layout.set_gradsq(model, read_parameters(flags["init_gradsq_file"], *shape), flags["init_gradsq_file"])
    if flags["save_init_param"]:
        saver.save(model, 0)
    if flags["iter"]:
        model.train(cooccurrence=counts, epochs=flags["iter"], callbacks=[saver] if every else [])
    saver.save(model, None)


@dataclass
class _Saver(CallbackAny2Vec):
    """Saves after an epoch, which is 0 before training and None at its end."""

    flags: dict[str, Any]

    def on_epoch_end(self, model: GloVe) -> None:
        if (epoch := len(model.loss_history)) % self.flags["checkpoint_every"] == 0:
            self.save(model, epoch)

    def files(self, epoch: int | None) -> list[tuple[str, str | None]]:
        """The names for the vectors and any gradsq, in each format. A start must have a .bin, to be loaded again."""
        binary, number = self.flags["binary"], "" if epoch is None else f".{epoch:03}"
        ends = [f"{number}.bin"] * (binary > 0 or epoch == 0) + [f"{number}.txt"] * (binary != 1)
        gradsq = self.flags["gradsq_file"] or ("gradsq" if self.flags["save_gradsq"] else None)
        return [(self.flags["save_file"] + end, gradsq and gradsq + end) for end in ends]

    def save(self, model: GloVe, epoch: int | None) -> None:
        with together():
            for vectors, gradsq in self.files(epoch):
                stanford_layout.write(model, vectors, gradsq, self.flags["model"], self.flags["write_header"], _BYTES)


def _input() -> IO[bytes]:
    if sys.stdin.isatty():
        raise ValueError("This program reads standard input. Give it a file with <, or a pipe.")
    return sys.stdin.buffer


def _limited(memory: int, temporary_name: str) -> Settings:
    return Settings(memory=max(memory, MIN_MEMORY), temp_dir=os.path.dirname(expand_home(temporary_name)) or ".")
