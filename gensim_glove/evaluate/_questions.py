"""Reading a set of analogies."""

from typing import NamedTuple

from gensim.test.utils import datapath

from gensim_glove._base.files import PathLike
from gensim_glove._tables.sheets import is_comment
from gensim_glove.evaluate._sets import WORD, SetLayout, TestSet, headed, pick, shown

_SECTION_HEADING = "section|category|type|relation"


class Question(NamedTuple):
    section: str
    words: tuple[str, ...]  # a is to b as c is to d


class QuestionLayout(SetLayout):
    least_width, meaning = 4, "the four words"
    usual = (
        f"{WORD}(a|(?<=.)1)",
        f"{WORD}(b|(?<=.)2)",
        f"{WORD}(c|(?<=.)3)",
        f"{WORD}(d|(?<=.)4)|target|answer|expected",
    )
    shapes = ("i?(.)(.)(.)(.)",)


def read_questions(path: PathLike | None, layout: QuestionLayout) -> list[Question]:
    table = TestSet(datapath("questions-words.txt"), QuestionLayout(())) if path is None else TestSet(path, layout)
    rows = [(number, cells) for number, cells in table.rows if cells and not is_comment(cells)]
    if len(rows) > 1 and not _section_in(rows[0][1]) and _section_in(rows[1][1]):
        del rows[0]  # A title may well have four words.
    if not (items := [row for row in rows if not _section_in(row[1])]):
        raise ValueError(f"{path} holds no questions. Write four words a line, such as 'man woman king queen'.")
    positions, section_column = table.positions(items), headed(table.header, _SECTION_HEADING)[:1]

    questions, section = [], "questions"
    for number, cells in rows:
        words = pick(cells, positions)
        if name := _section_in(cells):
            section = name[1:].strip()
        elif all(words) and len(cells) <= table.width:
            questions.append(Question("".join(pick(cells, section_column)) or section, tuple(words)))
        elif not cells[0].startswith("#"):
            raise ValueError(
                f"{path}, line {number}: found {len(cells)} words in {shown(cells)}. Write four, such as "
                "'man woman king queen', a heading, such as ': family', or a comment that starts with '# '."
            )
    return questions


def _section_in(cells: list[str]) -> str:
    return " ".join(cells) if cells[0] == ":" or len(cells) == 1 and cells[0].startswith(":") else ""
