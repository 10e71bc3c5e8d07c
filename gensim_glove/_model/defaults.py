"""The defaults that follow the data. A model's first training settles them."""

from gensim_glove._counts.counter import IndexedText
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._recipes import RECIPES
from gensim_glove._settings import GloVeSettings
from gensim_glove._training.diagnosis import warn_of_junk

Source = IndexedText | Cooccurrence

_IN_COUNTS = {"x_max", "zero_count"}  # Their defaults are in the unit of the counts.
_OTHER_UNIT = 20  # From here on, a typical count would be taken for less than none.


def text_size(source: Source) -> float | None:
    """In tokens. Scaling counts down changes their unit, and not how much they know."""
    if not isinstance(source, Cooccurrence):
        return source.n_tokens
    return source._n_tokens / source._unit if source._is_text else None


def suited_to(settings: GloVeSettings, source: Source) -> dict[str, float]:
    """Values for those of the settings that the user has left alone."""
    recipe, in_counts = RECIPES[settings.recipe], settings._defaulted & _IN_COUNTS
    if not recipe.follows_unit:
        return {}
    defaults = vars(recipe.for_size(text_size(source)).defaults)
    # Finding a matrix's unit reads all its counts.
    unit = source._unit if in_counts and isinstance(source, Cooccurrence) else 1.0
    names = settings._defaulted & {"zero_weight", "weight_decay", *_IN_COUNTS}
    return {name: defaults[name] * (unit if name in in_counts else 1) for name in names}


def warn_of_another_unit(settings: GloVeSettings, source: Source) -> None:
    suited = suited_to(settings, source)
    for name in sorted(suited.keys() & _IN_COUNTS)[:1]:  # x_max tells best, as it follows the size least.
        if not 1 / _OTHER_UNIT < (ratio := getattr(settings, name) / suited[name]) < _OTHER_UNIT:
            warn_of_junk(
                f"The model was trained on counts {ratio:.3g} times as large as these, which may undo what it "
                f"has learnt. Train on {ratio:.3g} * counts, or make a new model."
            )
