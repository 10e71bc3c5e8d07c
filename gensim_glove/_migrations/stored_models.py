"""Models."""

import os
import zlib
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from gensim_glove._base.files import reading_seekable
from gensim_glove._base.pickles import DamageError, OpenPath
from gensim_glove._migrations.stored_checkpoints import upgraded_progress
from gensim_glove._settings import INPUTS, SETTINGS, Group, names_in
from gensim_glove._vectors.keyed import keyed_vectors

Stored = dict[str, Any]


def upgraded(stored: Stored, version: int) -> Stored:
    """Arrays that were saved apart are still missing at this point."""
    if version == 1:
        stored |= {"_keys": stored["wv"].index_to_key, "keep_pretrained": stored.pop("_keep_pretrained")}
        stored["_defaulted"] = () if stored.pop("_min_count_given", False) else ["min_count"]
        parts = "vectors", "vector_sums", "biases", "bias_sums"
        stored |= {f"_neighbour_{part}": np.zeros((2, 0), np.float32) for part in parts}
    if version <= 2:
        stored = {name: setting.default for name, setting in SETTINGS.items() if name not in INPUTS} | stored
        # Whether the user chose the settings of counting was not kept.
        left_alone = {*stored.pop("_defaulted"), *names_in(Group.COUNTING)} - {"vector_size"}
        stored["_defaults"] = {name: stored.pop(name) for name in left_alone}
        stored["_n_epochs"], is_first_method = stored.pop("_epochs_done"), stored.pop("recipe", 1) == 1
        if bookmark := stored.pop("_interrupted", None):
            stored["_bookmark"] = bookmark | {"progress": upgraded_progress(bookmark["progress"], is_first_method)}
        stored.pop("_stop_requested", None)
        stored |= {"_run": None, "_scale": 1.0}
    if version <= 3:
        stored["_whitening"] = np.zeros((0, 0), np.float32)
    # Version 3's counts of earlier updates, and its hashes of rare words, only fed later updates.
    return {name: value for name, value in stored.items() if name not in ("_backlog", "_waiting")}


def awaits_side_files(attributes: Stored) -> bool:
    """gensim's `save` listed the arrays that it put beside the file. Later pickles of that model kept the list."""
    parts = [attributes, getattr(attributes.get("_pretrained"), "__dict__", {})]
    return any(name not in part for part in parts for name in part.get("__numpys", ()))


def file_with(path: OpenPath, suffix: str, first: int) -> tuple[AbstractContextManager[Any], int]:
    """The file that has an array, and where its arrays begin. In version 3, a suffix names one beside the model."""
    return (reading_seekable(os.path.realpath(path) + suffix), 0) if suffix else (nullcontext(path.file), first)


def complete(attributes: Stored) -> None:
    """With the model's own arrays at hand. Version 1 kept just those pretrained vectors that its words had."""
    if "_pretrained" in (nested := attributes.get("__recursive_saveloads", ())):
        nested.remove("_pretrained")  # It moves into the weights, where gensim would not find it.
    attributes.setdefault("_fingerprints", attributes.pop("_marks", None))
    anchors = attributes.get("_anchors")
    if attributes.get("_pretrained") is None and anchors is not None and anchors.size:
        rows = np.flatnonzero(anchors.any(axis=1))
        attributes["_pretrained"] = keyed_vectors([attributes["_keys"][row] for row in rows], anchors[rows])


def verify(attributes: Stored) -> None:
    """Version 2 has a checksum for each array, and one for the words. Tick off those that have been read."""
    if not (checksums := attributes.pop("_checksums", None)):
        return
    wv = attributes["wv"]
    words = "\n".join(key for key in wv.index_to_key if isinstance(key, str)).encode("utf-8", "surrogatepass")
    parts = attributes | {f"wv.{name}": value for name, value in vars(wv).items()}
    parts |= {f"wv.expandos.{name}": array for name, array in wv.expandos.items()}
    parts["wv.index_to_key"] = np.frombuffer(words, np.uint8)
    for name in vars(wv).get("__ignoreds", ()):  # These are gone, or have been computed anew.
        checksums.pop(f"wv.{name}", None)
    for name in [name for name in checksums if name in parts]:
        expected, part = checksums.pop(name), parts[name]
        if type(part) is np.ndarray and zlib.crc32(np.ascontiguousarray(part).data) != expected:
            raise DamageError(f"the checksum of {name} is wrong")
    if checksums:
        attributes["_checksums"] = checksums
