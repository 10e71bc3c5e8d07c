"""A page's map: where its first words stand, and the cluster of each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from gensim_glove._base.progress import Stage

WORDS_ON_MAP = 3000
_SIDE = 9999  # Places are whole numbers from 0 up to this.
_N_COLOURS, _WORDS_A_COLOUR, _N_EXAMPLES = 12, 8, 4  # page.css has the colours.
_WEIGHT_OF_PLACE = 0.6
_PERPLEXITY, _MIN_WORDS_FOR_TSNE = 30, 12
_EARLY_STEPS, _LATE_STEPS, _STEPS_A_REPORT = 150, 450, 25


def require_extra() -> None:
    try:
        import openTSNE  # noqa: F401
    except ImportError as error:
        raise ImportError("The map of an .html page needs openTSNE: pip install 'gensim_glove[page]'.") from error


def draw_map(unit: NDArray[np.float32], progress: bool) -> dict[str, Any]:
    """The `points`, each x, y and a cluster, of the first rows that are not zero; and each cluster's `examples`."""
    rows = np.flatnonzero(unit.any(axis=1))[:WORDS_ON_MAP]
    if not len(rows):
        return {"points": [], "examples": []}
    distinct, original = np.unique(unit[rows].astype(float), axis=0, return_inverse=True)
    original = original.ravel()
    with threadpool_limits(1):  # Threads would change the order of sums, and with it the whole map.
        places = _places(distinct, progress)
        clusters = _clusters(distinct, places)[original]
        clusters = np.unique(clusters, return_inverse=True)[1]  # One may have come out empty.
        examples = [_examples(unit, rows[clusters == cluster]) for cluster in range(clusters.max() + 1)]
    places = np.rint((places - places.min(axis=0)) * _SIDE / (np.ptp(places, axis=0).max() or 1)).astype(int)
    return {"points": np.column_stack([places[original], clusters]).ravel().tolist(), "examples": examples}


def _places(unit: NDArray[np.float64], progress: bool) -> NDArray[np.float64]:
    """t-SNE from the first two principal components, which alone serve for a handful of words."""
    from openTSNE import TSNE

    directions, lengths, _ = np.linalg.svd(unit - unit.mean(axis=0), full_matrices=False)
    components = np.pad(directions * lengths, [(0, 0), (0, 1)])[:, :2]  # There may be only one.
    if len(unit) < _MIN_WORDS_FOR_TSNE:
        return components
    with Stage("laying out the map", _EARLY_STEPS + _LATE_STEPS, "steps", progress) as stage:
        tsne = TSNE(
            perplexity=min(_PERPLEXITY, (len(unit) - 1) // 3),
            initialization=components * (1e-4 / components[:, 0].std()),
            early_exaggeration_iter=_EARLY_STEPS,
            n_iter=_LATE_STEPS,
            neighbors="exact",
            negative_gradient_method="bh",
            callbacks=lambda *_: stage.advance(_STEPS_A_REPORT),
            callbacks_every_iters=_STEPS_A_REPORT,
            random_state=0,
        )
        return np.asarray(tsne.fit(unit))


def _clusters(unit: NDArray[np.float64], places: NDArray[np.float64]) -> NDArray[np.integer]:
    """By meaning and place together. Meaning alone would speckle the map, and place alone cut through its islands."""
    from sklearn.cluster import KMeans

    if (n_clusters := min(_N_COLOURS, len(unit) // _WORDS_A_COLOUR)) < 2:
        return np.zeros(len(unit), np.int32)
    meaning, place = (part / np.sqrt(part.var(axis=0).sum()) for part in (unit, places))
    return KMeans(n_clusters, n_init=4, random_state=0).fit_predict(np.hstack([meaning, _WEIGHT_OF_PLACE * place]))


def _examples(unit: NDArray[np.float32], rows: NDArray[np.intp]) -> list[int]:
    """The most typical of a cluster's more frequent words."""
    frequent = rows[: max(len(rows) // 4, _N_EXAMPLES)]
    return frequent[np.argsort(-unit[frequent] @ unit[rows].mean(axis=0), kind="stable")[:_N_EXAMPLES]].tolist()
