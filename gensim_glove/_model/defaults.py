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


def unit_of(settings: GloVeSettings, source: Source) -> float | None:
    """None if no default depends on it: finding a matrix's unit reads all its counts."""
    if not RECIPES[settings.recipe].follows_unit or not settings._defaulted & _IN_COUNTS:
        return None
    return source._unit if isinstance(source, Cooccurrence) else 1.0


def suited_to(settings: GloVeSettings, source: Source, unit: float | None) -> dict[str, float]:
    """Values for those of the settings that the user has left alone."""
    recipe = RECIPES[settings.recipe].for_size(text_size(source))
    defaults = vars(recipe.defaults)
    names = [name for name in settings._defaulted if name in _IN_COUNTS or hasattr(recipe.by_size, name)]
    return {name: defaults[name] * (unit if unit and name in _IN_COUNTS else 1) for name in names}


def warn_of_another_unit(first_unit: float, unit: float | None) -> None:
    if unit is not None and not 1 / _OTHER_UNIT < (ratio := first_unit / unit) < _OTHER_UNIT:
        warn_of_junk(
            f"The model was trained on counts {ratio:.3g} times as large as these, which may undo what it "
            f"has learnt. Train on {ratio:.3g} * counts, or make a new model."
        )
