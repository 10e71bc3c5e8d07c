"""Reading CoNLL files, and turning tags into entities and back."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gensim_glove._base.files import PathLike
from gensim_glove._tables.columns import Row
from gensim_glove._tables.sheets import is_comment
from gensim_glove.evaluate._sets import SetLayout, TestSet, headed, pick

_TAG = re.compile(r"[OBI]|[BIESLUM]-.+")
_ATTRIBUTE = re.compile(r"(?:^|\|)(?:name|ner?)=([^|]+)", re.IGNORECASE)  # In the last column of CoNLL-U.
_PARTS = re.compile(r"\d+[-.]\d+")  # CoNLL-U gives a contraction a row of its own, numbered 3-4.
_SENTENCE_HEADING = "sent(ence)?s?(id|idx|index|no|nr|num|number)?"


class Entity(NamedTuple):
    start: int
    end: int
    kind: str


class Sentence(NamedTuple):
    document: int
    words: list[str]
    entities: list[Entity]


class TagLayout(SetLayout):
    kind, meaning = "entities", "the word and a tag such as O or B-PER"
    usual = "words?|tokens?|form|text", "(ner?|entity|bio|iob2?)(tags?|labels?)?|tags?|labels?"

    def unnamed(self, columns: range, items: list[Row]) -> Sequence[int]:
        """The first column that has neither ids nor tags, and those with tags. CoNLL-2003 tags noun phrases too."""
        cells = {at: [row[at] for _, row in items if at < len(row)] for at in columns}
        tags = [at for at in columns if 2 * sum(bool(_tag_in(cell)) for cell in cells[at]) > len(cells[at])]
        words = [at for at in columns if at not in tags and not all(re.search(r"\d", cell) for cell in cells[at])]
        return words and [words[0], *(at for at in tags if not {"B-NP", "I-NP"} & set(cells[at]))]


def read_conll(path: PathLike, layout: TagLayout) -> list[Sentence]:
    """Documents are numbered in rising order, with gaps."""
    table = TestSet(path, layout)
    filled = [(n, cells) for n, cells in table.items if cells[0][:1] != "#" and not _starts_document(cells)]
    word_column, tag_column = table.positions(filled)
    sentence_column = headed(table.header, _SENTENCE_HEADING)[:1]

    blocks: list[tuple[int, list[tuple[str, str]]]] = [(0, [])]
    sentence_name = ""
    for number, cells in table.rows:
        name = "".join(pick(cells, sentence_column)) or sentence_name
        if not cells or _starts_document(cells) or name != sentence_name:
            blocks.append((blocks[-1][0] + _starts_document(cells), []))
            sentence_name = name
        if not cells or _starts_document(cells) or word_column and is_comment(cells):
            continue
        word, cell = pick(cells, [word_column, tag_column])
        if (tag := _tag_in(cell)) and len(cells) <= table.width:
            blocks[-1][1].append((word, tag))
        elif not cells[0].startswith("#") and not (word_column and _PARTS.fullmatch(cells[0])):
            raise table.misfit(number, cells)
    sentences = [
        Sentence(document, [word for word, _ in tokens], find_entities([tag for _, tag in tokens]))
        for document, tokens in blocks
        if tokens
    ]
    if not any(sentence.entities for sentence in sentences):
        raise ValueError(f"{path} holds no entities in column {tag_column}. Tag some words, as in 'Paris B-LOC'.")
    return sentences


def _tag_in(cell: str) -> str:
    """The tag that a cell holds, if any."""
    if attribute := _ATTRIBUTE.search(cell):
        cell = attribute[1]
    return cell if _TAG.fullmatch(cell) else ""


def _starts_document(cells: list[str]) -> bool:
    return "-DOCSTART-" in cells or " ".join(cells[:2]).startswith(("-DOCSTART-", "# newdoc"))


def find_entities(tags: Sequence[str]) -> list[Entity]:
    """Decode IOB1, IOB2, IOBES, BMES or BILOU tags."""
    entities: list[Entity] = []
    open_kind = None
    for position, tag in enumerate(tags):
        mark, _, kind = tag.partition("-")
        if mark in "IELM" and kind == open_kind:
            entities[-1] = entities[-1]._replace(end=position + 1)
        elif mark != "O":
            entities.append(Entity(position, position + 1, kind))
        open_kind = kind if mark in "BIM" else None
    return entities


def iob2_tags(sentence: Sentence) -> list[str]:
    tags = ["O"] * len(sentence.words)
    for start, end, kind in sentence.entities:
        tags[start:end] = [f"B-{kind}"] + [f"I-{kind}"] * (end - start - 1)
    return tags
