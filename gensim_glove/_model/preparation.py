"""From a corpus or counts to the cells that one call to `train` works on."""

from functools import partial
from typing import NamedTuple

from gensim.models import KeyedVectors

from gensim_glove._counts.counter import Counter, IndexedText
from gensim_glove._counts.stripes import Blocks, Stripe
from gensim_glove._counts.windows import CountSettings
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._model.word_lists import locks_of
from gensim_glove._recipes import RECIPES
from gensim_glove._settings import GloVeSettings
from gensim_glove._training.checkpoint import Checkpoint, Origin, identify


class Prepared(NamedTuple):
    stripes: list[Stripe]
    checkpoint: Checkpoint | None
    n_words: int  # Word2Vec's two totals: tokens in the vocabulary, and all tokens.
    n_raw_words: int

    @property
    def n_cells(self) -> int:
        return sum(stripe.n_cells for stripe in self.stripes)


def prepare(
    source: IndexedText | Cooccurrence, wv: KeyedVectors, settings: GloVeSettings, counter: Counter, origin: Origin
) -> Prepared:
    counting, n_stripes = CountSettings.of(settings), RECIPES[settings.recipe].count_stripes(len(wv))
    finish = partial(Blocks.of, n_words=len(wv), n_stripes=n_stripes)
    if isinstance(source, Cooccurrence):
        n_words = source.frequencies[source._new_indices(wv.key_to_index) >= 0].sum()
        n_raw_words, digest, counted = source._n_tokens, source._digest, {}
    else:
        n_words, n_raw_words = source.frequencies.sum(), source.n_tokens
        digest, counted = source.digest, counting.described()

    checkpoint = stored = None
    if settings.checkpoint is not None:
        identity = identify(settings, counted, digest(), wv.index_to_key, locks_of(wv))
        checkpoint = Checkpoint(settings.checkpoint, identity, origin)
        stored = checkpoint.read_counts()
    stripes = stored and counter.reuse(stored)
    if not stripes and isinstance(source, Cooccurrence):
        stripes = counter.convert(finish, source._stripes_in(wv.key_to_index, n_stripes, counter.resources))
    elif not stripes:
        stripes = source.count(counting, finish)  # type: ignore[union-attr]
    prepared = Prepared(stripes, checkpoint, int(n_words), n_raw_words)
    if checkpoint is not None and stored is None and prepared.n_cells:
        checkpoint.write_counts(stripes)
    return prepared
