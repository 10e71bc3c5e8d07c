"""Keeping a state in step with its vocabulary, which the model may extend and gensim's methods may reorder."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._base.arrays import Floats
from gensim_glove._base.resources import available_memory
from gensim_glove._counts.shape import count_stripes
from gensim_glove._settings import Settings
from gensim_glove._text.vocabulary import numbered
from gensim_glove._training.plan import count_neighbours, may_tie
from gensim_glove._training.slabs import estimate_sizes
from gensim_glove._training.state import CONTEXT, WORD, Parameters, State, random_for
from gensim_glove._vectors.keyed import keyed_vectors

_WORDS_MEASURED = 10_000
_TUNING_LENGTH = 5.7  # Of word plus context vector: a little more than training from scratch gives.


def size_in(arguments: dict[str, Any]) -> Any:
    """The `vector_size` that goes with the arguments that were given."""
    if (pretrained := arguments.get("pretrained")) is None:
        return arguments.get("vector_size", Settings.vector_size)
    if not hasattr(pretrained, "key_to_index") or not hasattr(pretrained, "vectors"):
        raise TypeError(
            f"pretrained must be KeyedVectors, not a {type(pretrained).__name__}. Pass model.wv or load_vectors(path)."
        )
    if (vector_size := arguments.get("vector_size", pretrained.vector_size)) != pretrained.vector_size:
        raise ValueError(
            f"vector_size={vector_size}, but the pretrained vectors have {pretrained.vector_size} dimensions. "
            "Leave vector_size out."
        )
    return pretrained.vector_size


def own_copy(pretrained: KeyedVectors | None) -> KeyedVectors | None:
    """What is mapped read-only cannot change, and may be larger than the memory."""
    if pretrained is None:
        return None
    vectors = pretrained.vectors
    return keyed_vectors(pretrained.index_to_key, np.array(vectors, np.float32) if vectors.flags.writeable else vectors)


def is_reordered(state: State, keys: list[Hashable], wv: KeyedVectors) -> bool:
    """`keys` is the list that `wv` had when the state was made. gensim appends to it, but sorts into a new one."""
    n_old = len(state.parameters)
    return keys is not wv.index_to_key and keys[:n_old] != wv.index_to_key[:n_old]


def follow(
    state: State, keys: list[Hashable], wv: KeyedVectors, settings: Settings, pretrained: KeyedVectors | None
) -> State:
    """A state with a row for each word of `wv`: its old one, or else a new one. The visible vectors are kept."""
    n_old, n_shown, is_moved = len(state.parameters), len(state.visible), is_reordered(state, keys, wv)
    if (len(wv) < n_old and not is_moved) or n_shown > len(wv) or state.visible.shape[1] != settings.vector_size:
        raise RuntimeError("model.wv no longer fits the model's parameters. Use pretrained= to start from it.")
    if not is_moved and n_shown == len(wv) == n_old:
        return _with_neighbours(state, np.arange(len(wv)), settings)
    old_rows = numbered(keys[:n_old]) if is_moved else {}
    new_keys = [key for key in wv.index_to_key if key not in old_rows] if is_moved else wv.index_to_key[n_old:]
    state = _extend(state, new_keys, settings, pretrained)
    rows = np.arange(len(wv))
    if is_moved:
        row_of = old_rows | {key: n_old + number for number, key in enumerate(new_keys)}
        rows = np.array([row_of[key] for key in wv.index_to_key], np.intp)
        state = replace(state, parameters=state.parameters.take(rows), anchors=state.anchors[rows])
    state = _with_neighbours(state, rows, settings)
    added, anchors = state.shown(*state.parameters.vectors[:, n_shown:]), state.anchors[n_shown:]
    if anchors.size:  # To the last bit, which scaling there and back would not keep.
        is_given = anchors.any(axis=1) & ~state.parameters.is_trained[n_shown:]
        np.copyto(added, anchors, where=is_given[:, None])
    return replace(state, visible=np.vstack([state.visible, added]) if n_shown else added)


def _extend(state: State, keys: list[Hashable], settings: Settings, pretrained: KeyedVectors | None) -> State:
    n_old = len(state.parameters)
    require_room(state, len(keys), settings, pretrained is not None)
    new = Parameters.initial(len(keys), settings, random_for(settings.seed, 0, n_old))
    anchors = np.zeros((len(keys), state.anchors.shape[1]), np.float32)
    if pretrained is not None:
        words, vectors = _look_up(keys, pretrained)
        if keys and not n_old and not len(words):
            raise ValueError(
                "The pretrained vectors have none of the corpus's words. Tokenise the corpus as theirs was."
            )
        if not n_old and not settings.is_per_coordinate:
            state = replace(state, scale=_scale_of(pretrained))
        anchors = np.zeros((len(keys), settings.vector_size), np.float32)
        anchors[words] = vectors
        new.vectors[WORD, words] = new.vectors[CONTEXT, words] = vectors / (2 * state.scale)
    anchors = np.vstack([state.anchors, anchors]) if n_old else anchors
    return replace(state, parameters=state.parameters.extended(new), anchors=anchors)


def _with_neighbours(state: State, rows: NDArray[np.intp], settings: Settings) -> State:
    """Give the first words their parameters as neighbours. `rows` tells where each word stood before."""
    old, rows = state.neighbours, rows[: count_neighbours(settings, len(rows))]
    if np.array_equal(rows, np.arange(len(old))):
        return state
    is_new = rows >= len(old)
    new = Parameters.initial(is_new.sum(), settings, random_for(settings.seed, 2, len(old)))
    return replace(state, neighbours=old.extended(new).take(np.where(is_new, len(old) + is_new.cumsum() - 1, rows)))


def _look_up(keys: list[Hashable], pretrained: KeyedVectors) -> tuple[Any, Floats]:
    theirs = np.array([pretrained.key_to_index.get(key, -1) for key in keys], np.intp)
    vectors = np.asarray(pretrained.vectors[theirs[theirs >= 0]], np.float32)
    if not np.isfinite(vectors).all():
        raise ValueError("The pretrained vectors hold NaN or infinite values. Remove those words first.")
    return np.flatnonzero(theirs >= 0), vectors


def _scale_of(pretrained: KeyedVectors) -> float:
    """From the first words, which are the frequent ones. Three digits are the same on every platform."""
    lengths = np.linalg.norm(np.asarray(pretrained.vectors[:_WORDS_MEASURED], np.float64), axis=1)
    lengths = lengths[np.isfinite(lengths) & (lengths > 0)]
    return float(f"{np.median(lengths) / _TUNING_LENGTH:.3g}") if len(lengths) else 1.0


def require_room(state: State, n_words: int, settings: Settings, is_anchored: bool) -> None:
    """Refuse `n_words` more if the grid or the memory cannot hold them."""
    count_stripes(len(state.parameters) + n_words)
    needed = sum(estimate_sizes(n_words, settings, may_tie(settings, state), is_anchored).values())
    if needed > (available := available_memory()):
        raise MemoryError(
            f"{n_words:,} words of {settings.vector_size} dimensions need {needed / 1e9:.1f} GB of memory, but "
            f"{available / 1e9:.1f} GB is available. Lower vector_size, raise min_count or set max_final_vocab."
        )
