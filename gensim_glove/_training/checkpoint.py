"""A folder that holds a run's counts and its last finished epoch, each in one file that is replaced atomically."""

import logging
import shutil
import zlib
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import Any, NamedTuple

from numpy.typing import NDArray

from gensim_glove._base.archive import Archive, write_archive
from gensim_glove._base.arrays import Floats
from gensim_glove._base.files import STAGING_PREFIX, PathLike, expand_home
from gensim_glove._base.locks import CHECKPOINT_LOCK, holding
from gensim_glove._counts.stripes import Blocks, Stripe
from gensim_glove._migrations import stored_checkpoints
from gensim_glove._settings import Group, Settings, names_in
from gensim_glove._text.corpus import Corpus
from gensim_glove._text.words import tokenize
from gensim_glove._training.objective import probe_weighting
from gensim_glove._training.state import State

logger = logging.getLogger(__name__)

_VERSION = 4
_FIXED = "anchors", "whitening"  # No epoch changes these arrays of a state.


class Progress(NamedTuple):
    """How far one call to `train` has come."""

    losses: list[float]
    total_loss: float
    alpha: float
    stopped: bool
    last_loss: float | None  # What `tol` compares the next with.


class Origin(NamedTuple):
    """Where a model stands as a call to `train` begins."""

    call: int
    state: State
    bookmark: dict[str, Any] | None  # Left by a call that was interrupted.
    is_unfinished: bool  # Whether its first training was.
    defaulted: Collection[str]  # The settings that the user has left alone.


class Resumption(NamedTuple):
    state: State
    progress: Progress
    new_losses: list[float]  # Of the epochs that the model has not seen.


def prepare_folder(folder: PathLike) -> Path:
    if (path := Path(expand_home(folder))).is_file():
        raise NotADirectoryError(f"checkpoint={str(folder)!r} is a file. Name a folder.")
    path.mkdir(parents=True, exist_ok=True)
    return path.absolute()  # A callback may change the working folder.


def alone_in(folder: PathLike | None) -> AbstractContextManager[None]:
    """Keep other runs out of the folder during the block."""
    if folder is None:
        return nullcontext()
    refusal = f"The checkpoint folder {folder} is in use by another run. Wait for that to end, or name another folder."
    return holding(prepare_folder(folder) / CHECKPOINT_LOCK, refusal)


def split_as_in_checkpoint(folder: PathLike | None, corpus: Corpus) -> Corpus:
    """The corpus, split into words as the folder's earliest run split it."""
    header = _earliest_header(folder)
    return stored_checkpoints.corpus_for(header, corpus) if header else corpus


def tokenize_as_in_checkpoint(folder: PathLike | None) -> Callable[[str], list[str]]:
    """What `tokenize` was in the folder's earliest run."""
    header = _earliest_header(folder)
    return stored_checkpoints.tokenizer_for(header) if header else tokenize


def _earliest_header(folder: PathLike | None) -> dict[str, Any] | None:
    paths = [] if folder is None else sorted(Path(expand_home(folder)).glob("train-*.counts"))
    return _open(paths[0]).header if paths else None


def identify(settings: Settings, source: dict[str, Any], keys: list[Hashable], locks: Floats | None) -> dict[str, Any]:
    """All that decides a run's result but its start. Checksums stand in lists, which keeps them out of messages."""
    return {
        **source,
        "words": [zlib.crc32(repr(keys).encode())],
        **{name: getattr(settings, name) for name in [*names_in(Group.OBJECTIVE), "seed", "tol"]},
        "weighting": probe_weighting(settings.weighting),
        "vectors_lockf": [0 if locks is None else zlib.crc32(locks.tobytes())],
    }


class Checkpoint:
    """The files of one call to `train`. Those of a run with another identity, or another start, are refused."""

    def __init__(self, folder: PathLike, identity: dict[str, Any], origin: Origin) -> None:
        self._folder, self._defaulted = prepare_folder(folder), origin.defaulted
        self._counts, self._epoch = (self._folder / f"train-{origin.call}.{kind}" for kind in ("counts", "epoch"))
        if self._epoch.exists() and not self._counts.exists():
            raise ValueError(f"The checkpoint is damaged: {self._counts} is missing. Delete the folder.")
        headers = [_open(path).header for path in (self._counts, self._epoch) if path.exists()]
        # A model that was interrupted in this very run has moved on from its start.
        self._identity = identity | {"starting vectors": origin.bookmark and origin.bookmark["start"]}
        self._bookmark = origin.bookmark if origin.bookmark and headers and not self._differences(headers) else None
        if self._bookmark is None:
            self._identity["starting vectors"] = [zlib.crc32(origin.state.visible.data), origin.state.n_epochs]
        if differences := self._differences(headers):
            raise ValueError(
                f"The checkpoint in {self._folder} is from another run, with {'; '.join(differences)}. "
                "Repeat the call that made it, or name another folder. To do just this call and the later ones anew, "
                f"delete train-{origin.call}.* and the files with higher numbers."
            )
        for abandoned in self._folder.glob(f"{STAGING_PREFIX}*"):
            shutil.rmtree(abandoned)

    def read_counts(self) -> list[Stripe]:
        if not self._counts.exists():
            return []
        sizes = stored_checkpoints.stripe_sizes((archive := _open(self._counts)).header)
        return [Blocks(archive[f"cells/{n}"], archive[f"starts/{n}"][:], size) for n, size in enumerate(sizes)]

    def keep_counts(self, stripes: Sequence[Stripe]) -> None:
        def arrays() -> Iterator[tuple[str, NDArray[Any]]]:
            for number, stripe in enumerate(stripes):
                blocks = stripe.load()
                yield from [(f"cells/{number}", blocks.cells), (f"starts/{number}", blocks.starts)]

        if not self._counts.exists():
            self._write(self._counts, {"n_cells": [stripe.n_cells for stripe in stripes]}, arrays())

    def bookmark(self, progress: Progress) -> dict[str, Any]:
        """What a model must remember in order to go on with this run after an interruption."""
        return {"start": self._identity["starting vectors"], "progress": progress._asdict()}

    def resume(self, state: State, epochs: int) -> Resumption | None:
        """From the stored epoch, or from `state` if that is further on."""
        progress = self._bookmark and Progress(**self._bookmark["progress"])
        n_held = len(progress.losses) if progress else 0
        if self._epoch.exists():
            archive, arrays = _open(self._epoch), state.arrays()
            stored, names = stored_checkpoints.epoch_of(archive.header, _trained_arrays(state))
            if len(stored["losses"]) >= n_held:
                progress = Progress(**stored)
            if len(stored["losses"]) > n_held:
                arrays |= {name: archive[name][:].reshape(arrays[name].shape) for name in names}
                if not archive.header.get("is_whitened"):  # Repeating an earlier call may have whitened the model.
                    arrays["whitening"] = arrays["whitening"][:0]
                state = State.of(arrays.__getitem__, state.n_epochs + len(stored["losses"]) - n_held, state.scale)
            archive.close()
        if not progress:
            return None
        if len(progress.losses) > epochs:
            raise ValueError(
                f"The checkpoint in {self._folder} has run {len(progress.losses)} epochs, more than epochs={epochs}. "
                "Ask for at least as many, or name another folder."
            )
        logger.info("resuming from %s after epoch %i", self._folder, len(progress.losses))
        return Resumption(state, progress, progress.losses[n_held:])

    def write_epoch(self, progress: Progress, state: State) -> None:
        header = {"progress": progress._asdict(), "is_whitened": bool(state.whitening.size)}
        self._write(self._epoch, header, _trained_arrays(state).items())

    def clear_if_unused(self) -> None:
        """Counts without an epoch would only make the folder refuse a second try with other settings."""
        if not self._epoch.exists():
            with suppress(OSError):  # Windows keeps a file that is open.
                self._counts.unlink()

    def _write(self, path: Path, header: dict[str, Any], arrays: Any) -> None:
        write_archive(path, _kind(path), _VERSION, {"identity": self._identity, **header}, arrays)

    def _differences(self, headers: list[dict[str, Any]]) -> list[str]:
        found = (
            f"other {name}" if isinstance(value, list) else f"{name}={stored.get(name)!r}, not {value!r}"
            for stored in (stored_checkpoints.identity_of(each, self._identity, self._defaulted) for each in headers)
            for name, value in self._identity.items()
            if stored.get(name) != value
        )
        return list(dict.fromkeys(found))


def _kind(path: Path) -> str:
    return f"checkpoint-{path.suffix[1:]}"


def _open(path: Path) -> Archive:
    return Archive(path, _kind(path), _VERSION)


def _trained_arrays(state: State) -> dict[str, Floats]:
    return {name: array for name, array in state.arrays().items() if name not in _FIXED and array.size}
