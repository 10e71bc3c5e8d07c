"""Which columns of a table hold the edges of a graph."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from gensim_glove._tables.columns import Column, Layout, folded, position_of

USUAL_WEIGHT = "weight"
NAME_THE_COLUMNS = (
    "Name or number its columns with source=, target= and weight=, which may be None "
    "(--source-column, --target-column, and --weight-column or --unweighted)."
)
_USUAL_ENDS = [("source", "target"), ("from", "to"), ("src", "dst"), ("node1", "node2"), ("node_1", "node_2")]
_ROW_LABELS = "", "unnamed: 0", "index"  # What pandas calls them in a file, read from one, and in records.


@dataclass
class EdgeLayout(Layout):
    """What the caller has not said is filled in only where there is one reading."""

    ends: Sequence[Column] = ()
    weight: Column | None = USUAL_WEIGHT

    of_words = True
    may_lack_header = False  # Set once a table has been read without one.
    cure_for_uneven = "Mend the line, or name another delimiter. If it is an adjacency list, end its name in .adjlist."

    def has_usual_names(self, cells: list[str]) -> bool:
        return bool(usual_ends(cells))

    def choose(self, headings: Sequence[Column], table: str) -> Sequence[Column]:
        self.may_lack_header = isinstance(headings, range) and self.header is None and not self.ends
        own = [heading for heading in headings if folded(heading) not in _ROW_LABELS]
        weights = [heading for heading in own if folded(heading) == USUAL_WEIGHT]
        named = [headings[position_of(end, headings, table)] for end in self.ends or usual_ends(own)]
        ends, others = named or own[:2], [heading for heading in own if heading not in (named or own[:2])]
        if named or ends == [0, 1] or len(ends) == 2 and others == weights:
            if self.weight != USUAL_WEIGHT:
                return ends if self.weight is None else [*ends, self.weight]
            if weights or others in ([], [2]):
                return [*ends, *(weights or others)]
            if self.ends and 2 not in others:
                return ends
        listed = ", ".join(map(repr, own))
        raise ValueError(f"{table} has the columns {listed:.300}, so its edges are unclear. {NAME_THE_COLUMNS}")


def usual_ends(headings: Iterable[Column]) -> tuple[str, ...]:
    names = set(map(folded, headings))
    return next((ends for ends in _USUAL_ENDS if names.issuperset(ends)), ())
