"""Reading CoNLL files, and turning tags into entities and back."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gensim_glove._base.files import PathLike, reading_text

_TAG = re.compile(r"O|[BIESLU]-.+")


class Entity(NamedTuple):
    start: int
    end: int
    kind: str


class Sentence(NamedTuple):
    document: int
    words: list[str]
    entities: list[Entity]


def read_conll(path: PathLike, encoding: str) -> list[Sentence]:
    """Read the first column as words and the last as tags. Documents are numbered in rising order, with gaps."""
    sentences: list[Sentence] = []
    tokens: list[tuple[str, str]] = []
    document = 0

    def end_sentence() -> None:
        if tokens:
            words, tags = zip(*tokens)
            sentences.append(Sentence(document, list(words), find_entities(tags)))
            tokens.clear()

    with reading_text(path, encoding) as lines:
        for number, line in enumerate(lines, 1):
            fields = line.split()
            if not fields:
                end_sentence()
            elif fields[0] == "-DOCSTART-":
                end_sentence()
                document += 1
            elif len(fields) > 1 and _TAG.fullmatch(fields[-1]):
                tokens.append((fields[0], fields[-1]))
            elif tokens or fields[0] != "#":  # Comments stand before a sentence.
                raise ValueError(
                    f"{path}, line {number}: {line.strip()[:80]!r} is not a tagged word. "
                    "Put the word in the first column and a tag, such as O, B-PER or I-PER, in the last."
                )
    end_sentence()
    if not any(sentence.entities for sentence in sentences):
        raise ValueError(f"{path} holds no entities. Tag some words in the last column, as in 'Paris B-LOC'.")
    return sentences


def find_entities(tags: Sequence[str]) -> list[Entity]:
    """Decode IOB1, IOB2, IOBES or BILOU tags."""
    entities: list[Entity] = []
    open_kind = None
    for position, tag in enumerate(tags):
        mark, _, kind = tag.partition("-")
        if mark in "IEL" and kind == open_kind:
            entities[-1] = entities[-1]._replace(end=position + 1)
        elif mark != "O":
            entities.append(Entity(position, position + 1, kind))
        open_kind = kind if mark in "BI" else None
    return entities


def iob2_tags(sentence: Sentence) -> list[str]:
    tags = ["O"] * len(sentence.words)
    for start, end, kind in sentence.entities:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags
