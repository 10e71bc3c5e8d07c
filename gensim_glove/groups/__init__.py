"""Which words do parties, decades or outlets use differently, and is that more than noise? See docs/groups.md."""

from gensim_glove.groups._align import align
from gensim_glove.groups._comparison import GroupComparison, compare_groups
from gensim_glove.groups._explanation import Explanation
from gensim_glove.groups._trend import Trend

__all__ = ["Explanation", "GroupComparison", "Trend", "align", "compare_groups"]
