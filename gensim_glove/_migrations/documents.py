"""Version 1 of a model of documents, in today's terms."""

from itertools import takewhile
from typing import Any

from gensim_glove._text.analysis import recorded
from gensim_glove._text.phrases import pruned


def documents_attributes(stored: dict[str, Any], version: int) -> dict[str, Any]:
    """The attributes to add or replace. Which tags were the labels of `Documents` was not kept."""
    if version > 1:
        return {}
    # The list was also that of `dv`, so it holds any keys that the user added there.
    tags = stored["_collection_tags"][: stored["_collection_rows"].max(initial=-1) + 1]
    n_numbered = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], enumerate(tags)))
    has_ids = any(isinstance(tag, str) and tag.isdecimal() and tag != str(row) for row, tag in enumerate(tags))
    parts = {"tags": tags, "n_numbered": n_numbered, "has_ids": has_ids and not n_numbered}
    parts["phrases"] = pruned(recorded(stored["wv"]).phrases, None)
    return {f"_collection_{name}": part for name, part in parts.items()} | {"language": "english"}
