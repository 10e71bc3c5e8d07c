"""The command that rewrites a file in another format."""

from typing import Any

from gensim.models import KeyedVectors

from gensim_glove import stanford
from gensim_glove._base.files import expand_home, format_suffix
from gensim_glove._base.keyed import has_subwords
from gensim_glove._base.outputs import check_writable
from gensim_glove._cli import inputs
from gensim_glove._cli.training import MODEL_SUFFIXES, require_ngrams, save_model, take_page_options
from gensim_glove._documents.model import DocGloVe
from gensim_glove._formats.pickled_vectors import first_of, read_model
from gensim_glove._formats.registry import VECTOR_SUFFIXES
from gensim_glove._formats.vector_files import (
    FASTTEXT_SUFFIXES,
    check_output,
    check_vector_keys,
    load_vectors,
    save_vectors,
)
from gensim_glove._model.cooccurrence import Cooccurrence
from gensim_glove._subwords.conversion import with_subwords


def convert(
    path: str, target: str | None, output: str, vocab: str | None, gradsq: str | None, encoding: str, **reading: Any
) -> None:
    path, output = expand_home(path), expand_home(target or output)
    subwords, fasttext = reading.pop("subwords"), reading.pop("fasttext")
    page = take_page_options(reading, output, encoding)
    fitting = {name: reading.pop(name) for name in ("min_n", "max_n", "bucket", "keep_known")}
    subwords = subwords or any(value is not None and value is not False for value in fitting.values())

    def save(vectors: KeyedVectors) -> None:
        if subwords or (fasttext and not has_subwords(vectors)):
            check_vector_keys(vectors.index_to_key, vectors.vector_size, output, fasttext)  # Fitting takes a while.
            vectors = with_subwords(vectors, **fitting)
        save_vectors(vectors, output, fasttext=fasttext, **page)

    is_counts = inputs.is_saved_counts(path)
    (check_output if format_suffix(output) in VECTOR_SUFFIXES else check_writable)(output)  # A format may be a folder.
    if fasttext:
        require_ngrams(fitting)
    if subwords or fasttext:
        if is_counts or format_suffix(output) in (".counts", ".model"):
            raise ValueError("Subwords are fitted to vectors. Convert vectors to .kv, or to .bin with --fasttext.")
        check_output(output, FASTTEXT_SUFFIXES if fasttext else VECTOR_SUFFIXES)
    if gradsq and not (vocab and format_suffix(output) == ".model"):
        raise ValueError("--gradsq goes with --vocab and a .model as the output.")
    if vocab is None:
        if is_counts or format_suffix(output) == ".counts":
            raise ValueError("Counts convert to and from Stanford's two files. Name its vocab.txt with --vocab.")
        check_output(output)
        if format_suffix(output) == ".model2vec" and isinstance(model := read_model(path, reading["member"]), DocGloVe):
            save(first_of(model.term_vectors, reading["limit"]))  # Model2Vec then gives the documents' vectors.
        else:
            save(load_vectors(path, encoding=encoding, **reading))
    elif given := [name for name, value in reading.items() if value is not None]:
        raise ValueError(f"--{given[0].replace('_', '-')} does not go with --vocab. Leave it out.")
    elif is_counts:
        Cooccurrence.load(path).to_stanford(vocab, output)
    elif format_suffix(output) == ".counts":
        Cooccurrence.from_stanford(vocab, path, encoding=encoding).save(output)
    elif subwords or fasttext:
        save(stanford.load_model(vocab, path, encoding=encoding).wv)
    else:
        check_output(output, (*MODEL_SUFFIXES, ".counts"))
        save_model(stanford.load_model(vocab, path, gradsq, encoding=encoding), output, **page)
