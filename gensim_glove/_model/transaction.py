"""A call either succeeds or changes nothing.

Until it commits, code inside a transaction may rebind the attributes of the model, its weights and its `wv`, but must
not change their values in place. Undoing it is then a matter of binding them again.
"""

from collections.abc import Callable, Collection
from contextlib import AbstractContextManager
from typing import Any


class Transaction(AbstractContextManager["Transaction"]):
    """`provisional` names attributes that a failure restores even after a commit. The caller holds the model's lock."""

    def __init__(self, model: Any, weights: Any, provisional: Collection[str] = ()) -> None:
        self._saved = [(vars(owner), dict(vars(owner))) for owner in (model, weights, model.wv)]
        self._saved.append((model.wv.expandos, dict(model.wv.expandos)))
        self._events = getattr(model, "lifecycle_events", None) or []
        self._n_events, self._provisional, self.is_committed = len(self._events), provisional, False

    def __exit__(self, kind: type[BaseException] | None, *details: Any) -> None:
        if kind is not None:
            _finish(self._undo)

    def commit(self, write: Callable[[], None]) -> None:
        """Keep what has been done so far, and `write`, which may work in place and must be safe to repeat."""

        def apply() -> None:
            self.is_committed = True
            write()

        _finish(apply)

    def _undo(self) -> None:
        if self.is_committed:
            attributes, saved = self._saved[0]
            attributes.update({name: saved[name] for name in self._provisional})
            return
        for attributes, saved in self._saved:
            attributes.update(saved)
            for name in attributes.keys() - saved.keys():
                del attributes[name]
        del self._events[self._n_events :]


def _finish(action: Callable[[], None]) -> None:
    """If Ctrl-C, or whatever a signal's handler raises, lands in the action, run it again before passing that on."""
    try:
        action()
    except KeyboardInterrupt:
        _finish(action)
        raise
    except BaseException:
        action()
        raise
