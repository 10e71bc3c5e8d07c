"""The command that trains every method. It stands apart because its imports are slow."""

from typing import Any

from gensim_glove import compare as comparing
from gensim_glove._cli import inputs


def compare(corpus: list[str], tokenize: bool, as_json: bool, **arguments: Any) -> None:
    if inputs.STDIN in corpus:
        raise ValueError("compare reads its corpus many times, so it needs a file, not standard input.")
    table = comparing.compare(**inputs.text_arguments(corpus, tokenize, arguments["encoding"]), **arguments)
    print(table.to_json() if as_json else table)
