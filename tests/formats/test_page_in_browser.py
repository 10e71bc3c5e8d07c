"""The .html page as a visitor finds it, against gensim's own answers."""

import json
import re
import socket

import numpy as np
import pytest
from browsers import (
    DESKTOP,
    DOWN,
    ENTER,
    ESCAPE,
    LEFT,
    PHONE,
    RIGHT,
    SHIFT,
    SIDEWAYS,
    TAB,
    UP,
    Page,
    middle,
    start_browser,
)
from pages import N_TOPICS, data_in, vectors_of

from gensim_glove import save_vectors

pytestmark = pytest.mark.xdist_group("page")

PLAIN = ["king", "man", "woman", "kingdom", "receive", "Amélie", "Bill", "bill", "well", "being", "c", "ملك", "رجل"]
SIGNED = ["c++", "x-ray", "new_york", "at home", "-", "+", "-5", "king - man", "Alien - Resurrection"]
MARKUP = [
    "</script><script>document.title = 'ran'</script>",
    "<!--<script>",
    "<img src=x onerror=\"document.title = 'ran'\">",
    "&amp; \\u003c \\1 {{values}}",
    "#q=%zz&a",
    "__proto__",
]
UNSPACED = ["北京", "大学", "清华大学", "猫", "東京タワー", "ガラス", "น้ำ", "แม่น้ำ"]
WORDS = [*PLAIN, *SIGNED, *MARKUP, *UNSPACED, *(f"word{n}" for n in range(8, 372))]
VECTORS, N_MAPPED = vectors_of(WORDS), 300
FILMS = {
    50: "Star Wars (1977)",
    51: "Mars (1996)",
    101: "Heavy Metal (1981)",
    127: "Godfather, The (1972)",
    214: "Pink Floyd - The Wall (1982)",
    215: "Star",
    216: "Star - The Return - Part Two (2001)",
    225: "101 Dalmatians (1996)",
    229: "Star Trek III: The Search for Spock (1984)",
    230: "Dr. Strangelove or: How I Learned to Stop Worrying and Love the Bomb (1963)",
    231: "Wallace & Gromit: The Best of Aardman (1996)",
    232: "Raiders of the Lost Ark (1981)",
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def words_html(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gensim_glove._formats.page.layout.WORDS_ON_MAP", N_MAPPED)
        save_vectors(VECTORS, path := tmp_path_factory.mktemp("page") / "my_words.html")
    return path


@pytest.fixture(scope="module")
def films_html(tmp_path_factory):
    save_vectors(vectors_of(FILMS), path := tmp_path_factory.mktemp("page") / "films.html", names=FILMS)
    return path


@pytest.fixture(scope="module")
def browser():
    with (browser := start_browser()).driver:
        yield browser


@pytest.fixture
def tab(browser):
    yield Page(browser)
    assert not browser.take_errors()


@pytest.fixture
def page(tab, words_html):
    tab.open(words_html)
    return tab


@pytest.fixture
def films(tab, films_html):
    tab.open(films_html)
    return tab


def assert_answers(page, positive, negative=(), topn=10):
    """Only words whose cosines differ by less than the rounding may change places."""
    rows = page.each("#neighbours a", "[it.querySelector('.word').textContent, +it.lastChild.textContent]")
    ranking = VECTORS.most_similar(list(positive), list(negative), topn=len(WORDS))
    assert len(dict(rows)) == topn
    for (word, cosine), (_, best) in zip(rows, ranking):
        assert cosine == pytest.approx(dict(ranking)[word], abs=1e-3)
        assert dict(ranking)[word] == pytest.approx(best, abs=5e-4)


# Searching


def test_answers_are_those_of_most_similar(page):
    assert page.texts("#holds") == ["Holds all 400 words"] and page.driver.title == "my words"
    queries = {
        "word371": (["word371"], []),
        "KING": (["king"], []),
        "Bill": (["Bill"], []),
        "bill": (["bill"], []),
        "New York": (["new_york"], []),
        "kingdom - man + woman": (["kingdom", "woman"], ["man"]),
        "king-man+woman": (["king", "woman"], ["man"]),
        "king −man +woman +": (["king", "woman"], ["man"]),
        "-man + king + king": (["king", "king"], ["man"]),
        "c++ - x-ray + at home": (["c++", "at home"], ["x-ray"]),
        "x-ray+c++": (["x-ray", "c++"], []),
        "Alien - Resurrection - -5": (["Alien - Resurrection"], ["-5"]),
        "ملك - رجل": (["ملك"], ["رجل"]),
    }
    for query, (positive, negative) in (queries | {word: ([word], []) for word in SIGNED}).items():
        page.ask(query)
        assert_answers(page, positive, negative)
    page.click("#more")
    assert_answers(page, SIGNED[-1:], topn=20)


def test_an_unknown_word_offers_near_spellings(page):
    meant = {"recieve": "receive", "amelie": "Amélie", "xray": "x-ray", "well-being": "well − being", "man++": "man"}
    for typed, word in (meant | {"allien": "Alien - Resurrection", "kingdom - mna + woman": "man"}).items():
        page.ask(typed)
        assert word in page.texts("#suggestions a")[:2] and not page.texts("#neighbours")
    page.click("#suggestions a")
    assert_answers(page, ["kingdom", "woman"], ["man"])
    page.ask("man - man")
    assert page.texts("#message") == ["These words cancel each other out."]


def test_completion(page):
    for typed, first in ("ame", "Amélie"), ("york", "new_york"), ("Alien - R", "Alien - Resurrection"):
        page.type(typed)
        assert page.texts("#completions li")[0] == first
    page.type("woman + kingd")
    page.click("#completions li")
    assert_answers(page, ["woman", "kingdom"])


def test_a_completion_chosen_by_arrow_is_taken_whatever_comes_next(page):
    for keys, query in (TAB, "kingdom"), ("+c", "kingdom+c"), ("", "kingdom"):
        page.type("kingd")
        page.press(DOWN + keys)
        assert page.each("#query", "it.value") == [query]
    page.click("#search button")
    assert_answers(page, ["kingdom"])


def test_names_are_offered_by_their_parts_before_near_spellings(films):
    offers = {
        "wars": [FILMS[50], FILMS[51]],
        "The Godfather": [FILMS[127]],
        "father": [FILMS[127]],
    }
    for typed, names in offers.items():
        films.type(typed)
        assert films.texts("#completions li") == names[:1]
        films.ask(typed)
        assert films.texts("#suggestions a") == names


def test_a_whole_name_wins_over_a_sum(films):
    meant = {
        "Pink Floyd - The Wall": [FILMS[214]],
        "pink floid - the wall": [FILMS[214]],
        "Mars (1996) + Star - The Return - Part Two + Star": [FILMS[51], FILMS[216], "Star"],
    }
    for typed, names in meant.items():
        films.ask(typed)
        films.step("suggestions.querySelector('a').click()")
        assert films.texts("#asked .word") == names and films.texts("#neighbours")


def test_a_name_comes_before_a_key_and_a_match_by_key_shows_it(films):
    films.type("101")
    offers = films.texts("#completions li")
    films.ask("101")
    assert offers == films.texts("#suggestions a") == [FILMS[225], f"{FILMS[101]} key 101"]
    films.click("#suggestions li:last-child a")
    assert films.texts("#asked") == [FILMS[101]]
    films.ask("50 - Star")
    assert films.texts("#asked") == [f"{FILMS[50]} key 50 − Star"]


def test_words_of_scripts_without_spaces_are_shown_and_found(page):
    for typed, word in {"ｶﾞﾗｽ": "ガラス", "แม่น้ำ": "แม่น้ำ"}.items():
        page.ask(typed)
        assert page.texts("#asked") == page.labels(".asked") == [word]
    page.ask("北京－大学＋猫")
    assert_answers(page, ["北京", "猫"], ["大学"])
    for typed, words in {"大学": ["大学", "清华大学"], "タワー": ["東京タワー"], "น้ำ": ["น้ำ", "แม่น้ำ"]}.items():
        page.type(typed)
        assert page.texts("#completions li") == words
    for typed, suggestions in {"犬": [], "学": ["大学", "清华大学"], "猫大学": ["大学", "猫 + 大学"]}.items():
        page.ask(typed)
        assert page.texts("#suggestions a") == suggestions


def test_the_address_is_read_as_it_is_written(page):
    for written in "king-man+c++", "r&d=100%":
        page.step(f"location.hash = 'q={written}'")
        assert page.each("#query", "it.value") == [written]
    page.ask("at home + c++")
    assert page.driver.current_url.endswith("#q=at%20home%20%2B%20c%2B%2B")


def test_a_double_click_takes_one_word(page):
    for selector in "#labels .plain", "#neighbours .word", "#completions li":
        page.type("word1" if "completions" in selector else "")
        word = page.texts(selector)[0]
        page.double_click(selector)
        assert page.texts("#asked") == [word]


def test_the_keyboard_is_enough_and_back_works(page):
    page.press("kin")
    assert page.texts("#completions li") == ["king", "kingdom", "king - man"]
    page.press(DOWN + ESCAPE)
    assert not page.texts("#completions li") and page.each("#query", "it.value") == ["kin"]
    page.press(DOWN + DOWN + ENTER)
    assert_answers(page, ["kingdom"])
    for row, tabs in (0, 3), (1, 2):  # From the box, past Find and the map; and then from the heading.
        word = page.texts("#neighbours .word")[row]
        page.press(TAB * tabs + ENTER)
        assert_answers(page, [word])
    page.step("history.go(-2)")
    assert_answers(page, ["kingdom"])
    page.press("/")
    assert page.run("return document.activeElement.value") == "kingdom"
    page.step("history.back()")
    assert len(page.texts("#clusters li")) == N_TOPICS and not page.texts("#neighbours")


# The map


def test_the_map_keeps_topics_together_and_colours_each(words_html):
    points = np.reshape(data_in(words_html)["points"], (N_MAPPED, 3))
    topics, distances = np.arange(N_MAPPED) % N_TOPICS, np.linalg.norm(points[:, None, :2] - points[:, :2], axis=2)
    np.fill_diagonal(distances, np.inf)
    assert (topics[distances.argmin(axis=1)] == topics).all()
    assert len(set(zip(topics, points[:, 2]))) == len(set(points[:, 2])) == N_TOPICS


def test_the_map_moves_and_its_labels_stay_apart(page):
    def distance():
        page.assert_labels_are_apart()
        return np.linalg.norm(page.places()["king"] - page.places()[other])

    start = page.places()
    other = min(set(start) & set(PLAIN[1:]), key=lambda word: np.linalg.norm(start[word] - start["king"]))
    page.drag([(700, 300), (720, 310)])
    assert page.places()["king"] - start["king"] == pytest.approx([20, 10], abs=0.1)
    page.drag([page.places()["king"], (740, 330)])
    before, centred = distance(), page.places()["king"]
    page.press(LEFT)
    assert page.places()["king"] - centred == pytest.approx([80, 0], abs=0.1)
    page.press("-")
    assert distance() == pytest.approx(before / 1.5, abs=0.1)
    x, y = page.places()["king"].tolist()
    page.turn_wheel((x, y), -100)
    assert distance() > before / 1.4 and page.places()["king"] == pytest.approx([x, y], abs=2)
    page.click("#zoom-all")
    assert page.places()["king"] == pytest.approx(start["king"], abs=0.1)
    page.click("#labels span")
    assert_answers(page, ["king"])


def test_the_zoom_keeps_the_word_in_view(page):
    page.ask("word371")
    page.drag([(700, 300), (760, 300)])
    start = page.places()["word371"]
    for _ in range(3):
        page.click("#zoom-in")
    page.run("map.focus()")
    page.press("++++")
    assert page.places()["word371"] == pytest.approx(start, abs=80) and len(page.labels(".near")) < 10


def test_back_and_forward_return_to_the_same_view_and_list(page):
    def seen():
        scrolled = page.each("main", "it.scrollTop")
        return {word: place.tolist() for word, place in page.places().items()}, page.texts("#neighbours a"), scrolled

    page.turn_wheel(page.places()["king"], -200)
    zoomed = seen()
    page.click("#labels span")
    page.click("#more")
    page.drag([(700, 300), (720, 310)])
    page.run("document.querySelector('main').scrollTop = 100")
    longer = seen()
    page.ask("man")
    for move, expected in ("go(-2)", zoomed), ("forward()", longer):
        page.step(f"history.{move}")
        assert seen() == expected
    assert len(longer[1]) == 20 and longer[2] == [100]


def test_the_keyboard_reaches_the_map_and_chooses_any_way_on_it(page):
    current = "#labels [aria-selected]"
    page.ask("king")
    page.press(TAB + TAB)
    assert page.texts(current) == ["king"] and page.style(current, "outlineStyle") == "solid" and page.texts("#keys")
    for key, way in (LEFT, [-1, 0]), (UP, [0, -1]), (RIGHT, [1, 0]), (DOWN, [0, 1]):
        before = middle(page.boxes(current)[0])
        page.press(SHIFT + key)
        assert (middle(page.boxes(current)[0]) - before) @ way > 0
    page.press(SHIFT + DOWN)
    (word,) = page.texts(current)
    page.press(ENTER)
    assert word != "king" and page.texts("#asked") == [word]


# Screens and settings


@pytest.mark.parametrize("size", [DESKTOP, PHONE, SIDEWAYS])
def test_long_names_are_read_whole_and_the_list_is_in_sight(tab, films_html, size):
    tab.open(films_html, FILMS[229], size)
    assert sorted(tab.labels(":is(.asked, .near)")) == sorted(tab.texts("#asked .word, #neighbours .word"))
    assert not any(tab.each("#labels span", "it.scrollWidth > it.clientWidth || it.scrollHeight > it.clientHeight"))
    tab.assert_labels_are_apart()
    assert tab.boxes("#neighbours a")[0]["bottom"] < size[1]


def test_labels_grow_with_the_font(page):
    page.ask("king")
    before = page.boxes("#labels .asked")[0], page.boxes("#labels .near")[0]
    page.run("document.documentElement.style.fontSize = '150%'")
    page.settle()
    page.settle()
    for box, kind in zip(before, ("asked", "near")):
        assert page.boxes(f"#labels .{kind}")[0]["height"] == pytest.approx(1.5 * box["height"], abs=2)
    page.assert_labels_are_apart()


def test_forced_colours_keep_the_marks(tab, words_html):
    tab.open(words_html, "king", colours="forced")
    tab.type("kin")
    tab.press(DOWN)
    assert tab.run("return matchMedia('(forced-colors: active)').matches")
    paper = re.findall(r"\d+", tab.style("body", "backgroundColor"))[:3]
    for selector in "#completions [aria-selected=true]", "#labels .asked", "#neighbours .dot":
        assert re.findall(r"\d+", tab.style(selector, "backgroundColor"))[:3] != paper
    assert tab.style("#labels .near", "borderTopStyle") == "solid"


@pytest.mark.parametrize("size, scheme, word", [(DESKTOP, "light", "word371"), (PHONE, "dark", MARKUP[0])])
def test_the_answer_stands_out_on_any_screen(tab, words_html, size, scheme, word):
    tab.open(words_html, word, size, scheme)
    assert tab.labels(".asked") == [word] and tab.labels(".near") == tab.texts("#neighbours .word")
    assert_answers(tab, [word])
    tab.assert_labels_are_apart()
    assert tab.run("return document.documentElement.scrollWidth") <= size[0]
    paper, ink = (int(re.search(r"\d+", tab.style("body", name))[0]) for name in ("backgroundColor", "color"))
    assert (ink - paper if scheme == "dark" else paper - ink) > 180


def test_two_fingers_zoom_and_one_chooses(tab, words_html):
    tab.open(words_html, size=PHONE)
    start = tab.places()
    tab.drag([(100, 280), (116, 280)], [(260, 280), (244, 280)], kind="touch")
    end = tab.places()
    one, other = [word for word in start if word in end][:2]
    assert end[one] - end[other] == pytest.approx(0.8 * (start[one] - start[other]), abs=0.5)
    word = tab.labels()[0]
    tab.click("#labels span", "touch")
    assert tab.texts("#asked") == [word]


def test_a_sum_in_arabic_runs_from_the_right(page):
    page.ask("ملك - رجل")
    first, second = page.boxes("#asked .word")
    assert second["right"] < first["x"] and page.each("#query", "it.matches(':dir(rtl)')") == [True]


def test_among_other_scripts_each_word_keeps_its_own_direction(page):
    def signs_follow_the_c(selector):
        letter, _, sign = page.run(
            """const { firstChild } = document.querySelector(arguments[0]), range = new Range();
            return [0, 1, 2].map((at) => {
              range.setStart(firstChild, at), range.setEnd(firstChild, at + 1);
              return range.getBoundingClientRect().x })""",
            selector,
        )
        return letter < sign

    page.type("ملك + c+")
    assert signs_follow_the_c("#completions .word:last-child")
    page.ask("ملك + c++")
    assert signs_follow_the_c("#asked .word:last-child") and page.style("#query", "direction") == "ltr"
    page.ask(VECTORS.most_similar("ملك")[0][0] + " + رجل - رجل")
    assert page.texts("#neighbours .word")[0] == "ملك" and page.style("#neighbours a", "direction") == "ltr"


# What a page may hold, and may do


def test_words_stay_text(page):
    for word in MARKUP:
        page.ask(word)
        assert page.texts("#asked") == page.labels(".asked") == [word]
        assert_answers(page, [word])
    page.ask("<img src=y>")
    assert "<img src=y>" in page.texts("#message")[0]
    assert page.each("script, img", "it.tagName") == ["SCRIPT"] * 3


def test_a_named_item_is_found_by_name_and_by_key(tab):
    vectors = vectors_of([10, 20, (3, 4), 50], matrix=[[1, 0], [1, 1], [0, 1], [1, 0]])
    save_vectors(vectors, "v.html", names={10: "Hamlet", 20: "Hamlet", (3, 4): MARKUP[0]}, page_words=3)
    tab.open("v.html", "10")
    assert tab.texts("#holds") == ["Holds the first 3 of 4 words"] and tab.texts("#asked .word") == ["Hamlet (10)"]
    assert tab.texts("#neighbours a") == ["Hamlet (20)0.707", f"{MARKUP[0]}0.000"]
    tab.click("#neighbours a")
    assert tab.texts("#asked") == ["Hamlet (20)"]
    tab.ask("Hamlet")
    assert tab.texts("#suggestions a") == ["Hamlet (10)", "Hamlet (20)"]


@pytest.mark.parametrize(
    "matrix, shown, labels",
    [
        ([[1, 2]], "no other words", "a"),
        ([[0, 0], [0, 0]], "its vector is zero", ""),
        ([[1e-40], [0], [-3e38]], "c-1.000", "ac"),
        ([[1, 2]] * 14, "b1.000c1.000", "abcdefghijklmn"),
    ],
    ids=["one word", "zeros", "one dimension", "all the same"],
)
def test_odd_vectors_make_a_page(tab, matrix, shown, labels):
    save_vectors(vectors_of("abcdefghijklmn"[: len(matrix)], matrix=matrix), "v.html")
    tab.open("v.html", "a")
    assert shown in "".join(tab.texts("#message, #neighbours"))
    assert "".join(sorted(tab.labels())) == labels


def test_the_page_asks_for_nothing(tab, words_html):
    if tab.driver.name == "firefox":
        pytest.skip("Only Chromium logs its requests.")
    tab.driver.get_log("performance")
    tab.open(words_html, "king")
    tab.ask(MARKUP[2])
    events = [json.loads(entry["message"])["message"] for entry in tab.driver.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [url.partition("?")[0] for url in urls if url != "data:,"] == [words_html.as_uri()]


def test_the_page_may_ask_for_nothing(page):
    page.run("window.blocked = []; document.onsecuritypolicyviolation = (it) => blocked.push(it.effectiveDirective)")
    with socket.create_server(("127.0.0.1", 0)) as server:
        script = """
            const image = Object.assign(new Image(), { src: arguments[0] });
            document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
            return Promise.allSettled([fetch(arguments[0]), image.decode()]).then(() => window.ran)"""
        assert page.run(script, f"http://127.0.0.1:{server.getsockname()[1]}/") is None
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    page.settle()
    assert set(page.run("return blocked")) == {"connect-src", "img-src", "script-src-elem"}
    page.browser.take_errors()
