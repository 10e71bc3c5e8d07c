"""Counts, from their files and from pickles."""

from typing import Any

Stored = dict[str, Any]

_GONE = "version", "key_to_index", "below", "min_count"


def upgraded(stored: Stored) -> Stored:
    """A file's header, or the attributes of a pickle."""
    fields = {name.lstrip("_"): value for name, value in stored.items() if name not in _GONE}
    if "index_to_key" in fields:
        fields["keys"] = fields.pop("index_to_key")
    if "sample" in (settings := fields["settings"]):  # It used to decide about copies too.
        fields["settings"] = {"max_copies": 2 if settings["sample"] else 0} | settings
    return {"n_neighbours": 0, "factor": 1.0} | fields


def rare_words_in(header: Stored) -> tuple[str, Stored] | None:
    """The folder and the header of the pairs that version 3 kept for the words below `min_count`."""
    return ("below/", dict(header["below"], n_tokens=0, n_sentences=0, is_partial=True)) if "below" in header else None
