"""The command that trains every method. It stands apart because its imports are slow."""

from typing import Any

from gensim_glove import compare as comparing
from gensim_glove._cli import inputs


def compare(as_json: bool, **arguments: Any) -> None:
    sentences = inputs.Text.take(arguments).sentences()
    table = comparing.compare(sentences, **arguments)
    print(table.to_json() if as_json else table)
