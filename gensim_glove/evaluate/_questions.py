"""Reading a set of analogies."""

import math
from typing import NamedTuple

from gensim.test.utils import datapath

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove.evaluate._rows import Row, read_rows
from gensim_glove.evaluate._table import (
    WORD_HEADING,
    Columns,
    Table,
    check_columns,
    positions_of,
    skip_titles,
    to_table,
)

_MEANING = "the four words"
_SECTION_HEADINGS = "section", "category", "type", "relation"
_ANSWER_HEADINGS = "target", "answer", "expected"


class Question(NamedTuple):
    section: str
    words: tuple[str, ...]  # a is to b as c is to d


def read_questions(path: PathLike | None, encoding: str, columns: Columns | None = None) -> list[Question]:
    check_columns(columns, 4, _MEANING)
    if path is None:
        path, encoding = datapath("questions-words.txt"), DEFAULT_ENCODING
    rows, sections = _without_headings(path, [row for row in read_rows(path, encoding, 4) if row.cells])
    table = to_table(path, rows, 4, columns, titles_end=min(sections, default=math.inf))
    if len(table.rows) > 1 and table.rows[0].number not in sections and table.rows[1].number in sections:
        skip_titles(path, [table.rows.pop(0)])  # A title may well have four words.
    if not table.rows:
        raise ValueError(f"{path} holds no questions. Write four words a line, such as 'man woman king queen'.")
    positions = _find_columns(table) if columns is None else positions_of(columns, table.header, path)
    section_column = _section_column(table, positions)

    questions = []
    for row in table.rows:
        words = tuple(map(row.cell, positions))
        if not all(words) or not (len(row.cells) == table.width or (row.is_delimited and table.width > 4)):
            raise ValueError(
                f"{path}, line {row.number}: found {sum(map(bool, row.cells))} words in {row}. Write four, such as "
                "'man woman king queen', a heading, such as ': family', or a comment that starts with '# '."
            )
        label = "" if section_column is None else row.cell(section_column)
        questions.append(Question(sections.get(row.number, label or "questions"), words))
    return questions


def _without_headings(path: PathLike, rows: list[Row]) -> tuple[list[Row], dict[int, str]]:
    """The rows that are neither headings nor comments, and the section of each line that stands under a heading."""
    has_hashtags = any(cell.startswith("#") for row in rows if not row.is_comment for cell in row.cells[1:])
    kept, sections, section = [], {}, None
    for row in rows:
        first = row.cells[0]
        if first == ":" or (len(row.cells) == 1 and first.startswith(":")):
            section = " ".join(row.cells)[1:].strip()
        elif row.is_comment or not first.startswith("#") or (has_hashtags and len(row.cells) >= 4):
            kept.append(row)
            if section is not None:
                sections[row.number] = section
        elif len(row.cells) == 4:
            skip_titles(path, [row])
    return kept, sections


def _find_columns(table: Table) -> list[int]:
    filled = table.filled_columns() if table.width > 4 else [0, 1, 2, 3]
    named = [position for position in filled if WORD_HEADING.fullmatch(table.heading(position))]
    if len(named) == 4:
        return sorted(named, key=lambda at: (table.header[at] in _ANSWER_HEADINGS, table.header[at]))
    if len(filled) > 4:
        filled = [at for at in filled if table.heading(at) not in _SECTION_HEADINGS and not table.is_numeric(at)]
    if len(filled) == 5:  # One may name the sections, and then has far fewer values than any other.
        variety = {position: len(set(table.column(position))) for position in filled}
        fewest, next_fewest = sorted(variety.values())[:2]
        filled = [position for position in filled if variety[position] > fewest or 2 * fewest > next_fewest]
    if len(filled) != 4:
        raise table.in_doubt(_MEANING, range(table.width - 4, table.width))
    return filled


def _section_column(table: Table, words: list[int]) -> int | None:
    others = [position for position in range(table.width) if position not in words]
    named = [position for position in others if table.heading(position) in _SECTION_HEADINGS]
    labels = [at for at in others if 0 < 2 * len(set(table.column(at))) <= len(table.rows) and not table.is_numeric(at)]
    return next(iter(named if table.header else labels), None)
