"""Reading a set of analogies."""

from typing import NamedTuple

from gensim.test.utils import datapath

from gensim_glove._base.files import DEFAULT_ENCODING, PathLike
from gensim_glove._tables.delimited import is_comment
from gensim_glove.evaluate._sets import WORD_HEADING, Columns, TestSet, headed, pick, shown

_SECTION_HEADING = "section|category|type|relation"


class Question(NamedTuple):
    section: str
    words: tuple[str, ...]  # a is to b as c is to d


def read_questions(path: PathLike | None, encoding: str, columns: Columns | None = None) -> list[Question]:
    if path is None:
        path, encoding = datapath("questions-words.txt"), DEFAULT_ENCODING
    table = TestSet(path, encoding, columns, 4, "the four words", _is_header)
    rows = [row for row in table.rows if row.cells and not is_comment(row.cells)]
    if len(rows) > 1 and not _section_in(rows[0].cells) and _section_in(rows[1].cells):
        del rows[0]  # A title may well have four words.
    items = [row for row in rows if not _section_in(row.cells) and (len(row.cells) > 3 or row.cells[0][:1] != "#")]
    if not items:
        raise ValueError(f"{path} holds no questions. Write four words a line, such as 'man woman king queen'.")
    positions = table.positions(_by_heading(table.header) if table.header else _by_layout(items[0].cells), items[0])
    section_column, width = headed(table.header, _SECTION_HEADING)[:1], max(table.width, len(items[0].cells))

    questions, section = [], "questions"
    for row in rows:
        words = pick(row, positions)
        if name := _section_in(row.cells):
            section = name[1:].strip()
        elif all(words) and len(row.cells) <= width:
            questions.append(Question("".join(pick(row, section_column)) or section, tuple(words)))
        elif not row.cells[0].startswith("#"):
            raise ValueError(
                f"{path}, line {row.number}: found {len(row.cells)} words in {shown(row)}. Write four, such as "
                "'man woman king queen', a heading, such as ': family', or a comment that starts with '# '."
            )
    return questions


def _section_in(cells: list[str]) -> str:
    return " ".join(cells) if cells[0] == ":" or len(cells) == 1 and cells[0].startswith(":") else ""


def _is_header(cells: list[str], below: list[list[str]]) -> bool:
    heading = f"{WORD_HEADING}|first|second|third|fourth"
    return len(headed(cells, heading)) >= 3 > len(headed(below[0], heading))


def _by_heading(header: list[str]) -> list[int]:
    if len(named := headed(header, WORD_HEADING)) == 4:
        return sorted(named, key=lambda at: (at in headed(header, "target|answer|expected"), header[at].lower()))
    return [at for at, name in enumerate(header) if name and at not in headed(header, _SECTION_HEADING)]


def _by_layout(cells: list[str]) -> range | None:
    return range(4) if len(cells) <= 4 else range(1, 5) if len(cells) == 5 and cells[0].isdigit() else None
