"""Reading CoNLL files, and turning tags into entities and back."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from gensim_glove._base.files import PathLike
from gensim_glove._tables.sheets import is_comment
from gensim_glove.evaluate._sets import SetLayout, TestSet, headed, pick, shown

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
    meaning = "the word and the tag"
    usual = "words?|tokens?|form|text", "(ner?|entity|bio|iob2?)(tags?|labels?)?|tags?|labels?"
    shapes = "i*(w)[wi]*c?(t)[wi]*", "(?=t(w))(t)w", "i(w)(t)t", "i*(w)[wi]*(w)"  # GermEval's, and one of bare tags.

    def kind_of(self, column: list[str]) -> str:
        """Tags of entities (t) or of chunks (c), ids (i), or words and anything else (w)."""
        if 2 * sum(bool(_tag_in(cell)) for cell in column) > len(column):
            return "c" if {"B-NP", "I-NP"} & set(column) else "t"
        return "i" if all(re.search(r"\d", cell) for cell in column) else "w"


def read_conll(path: PathLike, layout: TagLayout) -> list[Sentence]:
    """Documents are numbered in rising order, with gaps."""
    table = TestSet(path, layout)
    filled = [(n, cells) for n, cells in table.rows if cells and cells[0][:1] != "#" and not _starts_document(cells)]
    if not filled:
        raise ValueError(f"{path} holds no entities: it is empty. Write a word and its tag on each line.")
    word_column, tag_column = table.positions(filled)
    tags = {cell: _tag_in(cell) for _, cells in filled for cell in pick(cells, [tag_column]) if cell}
    if tags.keys() & {"O", "o"} and not any("-" in tag for tag in tags.values()):  # Such as PER, B_PER or b-per.
        tags = {cell: _tag_in(cell.upper().replace("_", "-", 1)) or f"I-{cell}" for cell in tags}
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
        if (tag := tags.get(cell) or _tag_in(cell)) and len(cells) <= table.width:
            blocks[-1][1].append((word, tag))
        elif not cells[0].startswith("#") and not (word_column and _PARTS.fullmatch(cells[0])):
            raise ValueError(
                f"{path}, line {number}: {shown(cells)} is not a tagged word. Expected the word in column "
                f"{word_column} and a tag, such as O or B-PER, in column {tag_column}. Mend it, or name the columns."
            )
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
