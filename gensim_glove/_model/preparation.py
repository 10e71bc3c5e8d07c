"""From a corpus or counts to the grid that one call to `train` works on."""

import math
from typing import NamedTuple

import numpy as np
from gensim.models import KeyedVectors
from numpy.typing import NDArray

from gensim_glove._counts.counter import Counter, IndexedText
from gensim_glove._counts.grid import Grid, Shape
from gensim_glove._counts.segments import Summing
from gensim_glove._counts.stripes import Stripe
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.defaults import text_size
from gensim_glove._model.word_lists import locks_of
from gensim_glove._recipes import RECIPES
from gensim_glove._settings import GloVeSettings
from gensim_glove._training.checkpoint import Checkpoint, Origin, identify
from gensim_glove._training.slabs import estimate_sizes


class Prepared(NamedTuple):
    grid: Grid
    checkpoint: Checkpoint | None
    n_words: int  # Word2Vec's two totals: tokens in the vocabulary, and all tokens.
    n_raw_words: int


def prepare(
    source: IndexedText | Cooccurrence, wv: KeyedVectors, settings: GloVeSettings, counter: Counter, origin: Origin
) -> Prepared:
    cells = _FromCounts(source, wv) if isinstance(source, Cooccurrence) else _FromText(source, settings)
    recipe, words = RECIPES[settings.recipe], None
    if recipe.skips_absent_words and 0 < len(cells.present) < len(wv):
        words = cells.present
    n_words = len(wv) if words is None else len(words)
    is_batched = recipe.ties_vectors and settings.adagrad == "row"
    is_tied = is_batched and cells.is_symmetric()
    n_beside = min(recipe.n_neighbours, len(wv)) if is_tied and cells.has_neighbours else 0
    n_beside = n_beside if words is None else int(np.searchsorted(words, n_beside))
    # Coordinates that have learnt word order stay out of the window's pairs, also in counts that have none.
    has_order = n_beside or (is_tied and origin.state.neighbours.bias_sums.any())
    order_size = recipe.order_size(settings.vector_size) if has_order else 0
    shape = Shape(n_words, recipe.count_stripes(n_words), is_batched, is_tied, n_beside, recipe.mixes_order, order_size)
    sizes = estimate_sizes(len(wv), settings, bool(origin.state.anchors.size))
    # Parameters that exist have taken their memory, but for zeros, which take none until they are written.
    to_come = ["training_copy", "adagrad_sums"] if len(origin.state.parameters) else list(sizes)
    counter.resources.leave_room(sum(sizes[part] for part in to_come))

    size = text_size(source)
    share = 1.0 if size is None else _share_of(wv, cells.totals[0])
    checkpoint = stored = None
    if settings.checkpoint is not None:
        identity = identify(settings, cells.described, cells.digest(shape), wv.index_to_key, locks_of(wv))
        if recipe.by_size is not None:
            identity["size of text"] = [size, share]
        checkpoint = Checkpoint(settings.checkpoint, identity, origin)
        stored = checkpoint.read_counts()
    grid = Grid(shape, (stored and counter.reuse(stored)) or cells.count(shape, words, counter), words, size, share)
    if checkpoint is not None and stored is None and grid.n_cells:
        checkpoint.write_counts(grid.stripes)
    return Prepared(grid, checkpoint, *cells.totals)


def _share_of(wv: KeyedVectors, n_tokens: int) -> float:
    n_known = float(np.sum(wv.expandos.get("count", 0)))
    return n_tokens / n_known if 0 < n_tokens < n_known else 1.0


class _FromText:
    has_neighbours = True

    def __init__(self, text: IndexedText, settings: GloVeSettings) -> None:
        self._text, self._counting = text, CountSettings.of(settings)
        self.present, self.totals = np.flatnonzero(text.frequencies), (int(text.frequencies.sum()), text.n_tokens)
        self.described = self._counting.described()

    def is_symmetric(self) -> bool:
        return self._counting.symmetric

    def digest(self, shape: Shape) -> int:
        return self._text.digest()

    def count(self, shape: Shape, words: NDArray[np.intp] | None, counter: Counter) -> list[Stripe]:
        text = self._text if words is None else self._text.among(words)
        return text.count(Summing(self._counting, shape, for_training=True))


class _FromCounts:
    def __init__(self, counts: Cooccurrence, wv: KeyedVectors) -> None:
        self._counts, self._keys = counts, wv.index_to_key
        indices = counts._new_indices(wv.key_to_index)
        # In a user's matrix, a word whose row is empty may still have a column.
        is_present = (indices >= 0) & ((counts.frequencies > 0) | (counts.settings["source"] != "text"))
        self.present = np.sort(indices[is_present]).astype(np.intp)
        self.totals = int(counts.frequencies[indices >= 0].sum()), math.ceil(counts._n_tokens)
        self.has_neighbours, self.is_symmetric = counts._n_neighbours > 0, counts._is_symmetric
        self.described: dict[str, object] = {}

    def digest(self, shape: Shape) -> int:
        return self._counts._digest(with_neighbours=shape.n_neighbours > 0)

    def count(self, shape: Shape, words: NDArray[np.intp] | None, counter: Counter) -> list[Stripe]:
        keys = self._keys if words is None else [self._keys[index] for index in words.tolist()]
        return counter.convert(shape.blocks_of, self._counts._stripes_in(keys, shape, counter.resources))
