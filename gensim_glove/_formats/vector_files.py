"""Loading and saving word vectors, in the format that a file's suffix names."""

from collections.abc import Mapping, Sequence
from functools import partial
from types import ModuleType
from typing import Any

from gensim.models import KeyedVectors

from gensim_glove._base.advice import advise
from gensim_glove._base.checks import choice, integer
from gensim_glove._base.files import DEFAULT_ENCODING, PathLike, format_suffix
from gensim_glove._base.outputs import check_writable
from gensim_glove._formats import fasttext_binary
from gensim_glove._formats.keys import check_keys
from gensim_glove._formats.registry import FORMATS, VECTOR_SUFFIXES
from gensim_glove._formats.source import Source, locating
from gensim_glove._vectors.keyed import check_vectors, has_subwords

FASTTEXT_SUFFIXES = (".bin",)
_SUFFIX_OF_OPTION = {"float16": ".model2vec", "names": ".html", "page_words": ".html", "progress": ".html"}


def load_vectors(
    path: PathLike,
    *,
    limit: int | None = None,
    encoding: str = DEFAULT_ENCODING,
    unicode_errors: str = "strict",
    header: bool | None = None,
    member: str | None = None,
) -> KeyedVectors:
    """Load word vectors: GloVe or word2vec text, word2vec or fastText binary, or a file that gensim saved.

    Parameters
    ----------
    path : str or path-like
        Text, also as R and pandas write it, and the binary formats may have any suffix. ``.kv`` and ``.model``
        are gensim's pickles, which can run code: open only those you trust. The file may be compressed (``.gz``,
        ``.bz2``, ``.xz``) or a ``.zip``.
    limit : int, optional
        Load only the first `limit` vectors.
    encoding : str, default="utf-8-sig"
        Encoding of the text, or of the keys of a binary file.
    unicode_errors : str, default="strict"
        As in gensim: "replace" or "ignore" the bytes of a key that do not decode, instead of raising an error.
    header : bool, optional
        Whether a text file starts with its numbers of rows and values. Needed only for one-dimensional vectors.
        With False, no line is taken for a table's heading either.
    member : str, optional
        The file to read from a zip archive that holds several.

    Returns
    -------
    KeyedVectors
        The vectors in file order. Of duplicate keys the first is kept, with a warning if their values differ.

    Raises
    ------
    ValueError
        If the file is damaged, ambiguous or of another kind.
    """
    limit = None if limit is None else integer("limit", limit)
    choice("unicode_errors", unicode_errors, ("strict", "replace", "ignore", "backslashreplace", "surrogateescape"))
    with locating(path, member) as (name, opener):
        return _module_of(name).read(Source(name, opener, encoding, unicode_errors, header, limit))


def save_vectors(
    vectors: KeyedVectors,
    path: PathLike,
    *,
    float16: bool = False,
    fasttext: bool = False,
    names: Mapping[Any, str] | None = None,
    page_words: int | None = None,
    progress: bool = False,
) -> None:
    """Save word vectors so that `load_vectors` returns the same keys, order and float32 values.

    Parameters
    ----------
    vectors : KeyedVectors
        For example ``model.wv``. Except in ``.kv``, a key such as ``7`` is written, and read back, as ``"7"``.
    path : str or path-like
        The suffix picks the format: ``.txt`` GloVe text, ``.vec`` word2vec text, ``.bin`` word2vec binary, ``.kv``
        gensim's own. Add ``.gz``, ``.bz2`` or ``.xz`` to compress. The file appears only once it is complete.
        ``NAME.tsv`` and ``NAME.metadata.tsv`` are for TensorBoard's projector. ``.model2vec`` is a folder that only
        the model2vec package loads. ``.html`` is a page for people to explore the vectors in, with any browser and no
        network; it needs the ``page`` extra, and cannot be loaded.
    float16 : bool, default=False
        Halve the size of a Model2Vec folder.
    fasttext : bool, default=False
        Give a ``.bin`` file fastText's format. Only that and ``.kv`` hold subwords; the others have the known words.
    names : mapping, optional
        For a page, the names to show in place of keys, such as products' for their numbers. Some may be missing.
    page_words : int, optional
        How many of the most frequent words a page holds. By default, as many as fit in 5 MB, up to 50,000.
    progress : bool, default=False
        Show a bar while a page's map is laid out.

    Raises
    ------
    ValueError
        If the suffix is unknown, or the format cannot hold one of the keys or values. ``.kv`` holds them all.
    """
    check_vectors(vectors)
    page_words = None if page_words is None else integer("page_words", page_words)
    given = {"float16": float16 or None, "names": names, "page_words": page_words, "progress": progress or None}
    options = {name: value for name, value in given.items() if value is not None}
    for name in options:
        if format_suffix(path) != (needed := _SUFFIX_OF_OPTION[name]):
            raise ValueError(f"{name}= applies only to a {needed} output, not to {path}. Leave it out.")
    suffix = check_output(path, FASTTEXT_SUFFIXES if fasttext else VECTOR_SUFFIXES)
    check_vector_keys(vectors, path, fasttext)
    _module_of(path, fasttext).write(vectors, path, **options)
    if has_subwords(vectors) and not fasttext and suffix != ".kv":
        advise(f"{path} has the known words only. To keep subwords, save as .kv or for fastText.")


def check_output(path: PathLike, suffixes: Sequence[str] = VECTOR_SUFFIXES) -> str:
    """Return the format suffix of `path`, having checked that it is one of `suffixes` and can be written."""
    suffix = format_suffix(path)
    if suffix not in suffixes:
        raise ValueError(f"Cannot tell which format to give {path}. End its name in one of {', '.join(suffixes)}.")
    if hasattr(module := _module_of(path), "require_extra"):
        module.require_extra()
    if hasattr(module, "check_folder"):
        module.check_folder(path)
    else:
        check_writable(*files_of(path))
    return suffix


def check_vector_keys(vectors: KeyedVectors, path: PathLike, fasttext: bool) -> None:
    """Refuse keys that the format of `path` would not give back, or find. The vectors need not be trained yet."""
    if (module := _module_of(path, fasttext)).key_fault:
        fault = partial(module.key_fault, width=vectors.vector_size)
        check_keys(path, vectors.index_to_key, fault, "utf-8", "Rename it, or save as .kv.")
    if hasattr(module, "check_words"):
        module.check_words(vectors, path)


def files_of(path: PathLike) -> list[PathLike]:
    """`path`, and the other files that its format may keep with it."""
    return [path, *(module.side_files(path) if hasattr(module := _module_of(path), "side_files") else ())]


def _module_of(path: PathLike, fasttext: bool = False) -> ModuleType:
    """Under any other suffix there may be text, or a binary format that its start shows."""
    return fasttext_binary if fasttext else FORMATS.get(format_suffix(path), FORMATS[".txt"]).module
