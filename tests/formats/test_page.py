"""The .html page: as a file, from the command, and in Chromium against gensim's own answers."""

import itertools
import json
import os
import re
import shutil
import socket
import sys
from pathlib import Path
from urllib.parse import urlencode

import numpy as np
import pytest
from gensim.models import KeyedVectors
from support import LEE
from threadpoolctl import threadpool_limits

from gensim_glove import load_vectors, save_vectors, with_subwords
from gensim_glove._cli import main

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
WORDS = [*PLAIN, *SIGNED, *MARKUP, *(f"word{n}" for n in range(372))]
N_MAPPED, N_TOPICS = 300, 12
DESKTOP, PHONE = (1100, 700), (360, 740)


def vectors_of(keys, size=20, matrix=None):
    """Key n is of topic n % N_TOPICS. The lengths differ, as most_similar must not notice."""
    if matrix is None:
        rng = np.random.default_rng(0)
        matrix = rng.normal(size=(N_TOPICS, size))[np.arange(len(keys)) % N_TOPICS]
        matrix = (matrix + 0.4 * rng.normal(size=matrix.shape)) * rng.uniform(0.1, 30, (len(keys), 1))
    vectors = KeyedVectors(np.shape(matrix)[1])
    vectors.index_to_key, vectors.vectors = list(keys), np.float32(matrix)
    vectors.key_to_index = {key: row for row, key in enumerate(keys)}
    return vectors


def data_in(path):
    return json.loads(re.search(r'id="data"[^>]*>(.*?)</script>', Path(path).read_text(encoding="utf-8"))[1])


VECTORS = vectors_of(WORDS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def small_map(monkeypatch):
    monkeypatch.setattr("gensim_glove._formats.page.layout.WORDS_ON_MAP", 10)


@pytest.fixture(scope="module")
def words_html(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("gensim_glove._formats.page.layout.WORDS_ON_MAP", N_MAPPED)
        save_vectors(VECTORS, path := tmp_path_factory.mktemp("page") / "my_words.html")
    return path


# The file


def test_the_same_vectors_give_the_same_bytes(capsys):
    with threadpool_limits(1):
        save_vectors(vectors_of(WORDS[:40]), "one.html")
    with threadpool_limits(2):
        save_vectors(vectors_of(WORDS[:40]), "other.html", progress=True)
    assert Path("one.html").read_bytes() == Path("other.html").read_bytes()
    assert "laying out the map: 100%" in capsys.readouterr().err


def test_the_map_keeps_topics_together_and_colours_each(words_html):
    points = np.reshape(data_in(words_html)["points"], (N_MAPPED, 3))
    topics, distances = np.arange(N_MAPPED) % N_TOPICS, np.linalg.norm(points[:, None, :2] - points[:, :2], axis=2)
    np.fill_diagonal(distances, np.inf)
    assert (topics[distances.argmin(axis=1)] == topics).all()
    assert len(set(zip(topics, points[:, 2]))) == len(set(points[:, 2])) == N_TOPICS


@pytest.mark.parametrize("size, stem", [(300, "w"), (50, "<ملك>")])
def test_a_page_holds_what_fits_in_five_megabytes(size, stem, small_map):
    keys = [f"{stem}{n}" for n in range(45_000 if size == 50 else 9000)]
    save_vectors(vectors_of(keys, size), "v.html")
    data = data_in("v.html")
    assert 4_900_000 < os.path.getsize("v.html") + len("9999,9999,11,") * 3000 <= 5_000_000  # With a full map.
    assert data["words"] == keys[: len(data["words"])] and data["total"] == len(keys)


def test_page_words_lifts_the_limit(small_map):
    save_vectors(vectors_of(range(9000), 300), "v.html", page_words=10**6)
    assert len(data_in("v.html")["words"]) == 9000


def test_counts_decide_which_words_are_held():
    vectors = vectors_of("abcd")
    for key, count in zip("abcd", [5, 9, 1, 7]):
        vectors.set_vecattr(key, "count", count)
    save_vectors(vectors, "v.html", page_words=3)
    assert data_in("v.html")["words"] == ["b", "d", "a"]


def test_every_key_gets_a_label_of_its_own():
    keys = [7, "7", "7 #2", (np.int64(1), "a"), "", " x", "a\nb", "\u202eab", "\ud800", "y" * 300, "y" * 301]
    save_vectors(vectors_of(keys), "v.html")
    assert data_in("v.html")["words"] == [
        *("7", "7 #3", "7 #2", "(1, 'a')", "''", "' x'", r"'a\nb'", r"'\u202eab'", r"'\ud800'"),
        *("y" * 199 + "…", "y" * 199 + "… #2"),
    ]


@pytest.mark.parametrize("as_series", [False, True])
def test_names_reach_their_keys(as_series):
    names = {1: "Hamlet", "2": "Hamlet", 3: " Up\n(2009)", 4: float("nan"), 5: 1984, 6: "Six", 99: "Absent"}
    names = pytest.importorskip("pandas").Series(names) if as_series else names
    save_vectors(vectors_of([1, 2, "3", 4, 5, 6, "6"]), "v.html", names=names)
    named = [["Hamlet (1)", "1"], ["Hamlet (2)", "2"], ["Up (2009)", "3"], "4", ["1984", "5"], ["Six", "6"], "6"]
    assert data_in("v.html")["words"] == named


def test_of_subword_vectors_a_page_has_the_known_words():
    with pytest.warns(UserWarning, match="known words only"):
        save_vectors(with_subwords(vectors_of(PLAIN[:5]), bucket=100), "v.html")
    assert data_in("v.html")["words"] == PLAIN[:5]


@pytest.mark.parametrize(
    "value, name, options, message",
    [
        (np.nan, "v.html", {}, "'a' is not finite"),
        (1, "v.html", {"names": {"b": "Bee"}}, "such as 'a', and none .* such as 'b'"),
        (1, "v.html", {"names": ["Ay"]}, "must map keys"),
        (1, "v.html", {"names": {"a": ["Ay", "Aye"]}}, "one string"),
        (1, "v.html", {"page_words": 0}, "page_words must be at least 1"),
        (1, "v.txt", {"names": {"a": "Ay"}}, "only to a .html"),
        (1, "v.kv", {"page_words": 5}, "only to a .html"),
    ],
)
def test_mistakes_are_refused(value, name, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        save_vectors(vectors_of("a", matrix=[[value]]), name, **options)
    assert not os.listdir()


def test_a_page_is_not_loaded(words_html):
    with pytest.raises(ValueError, match="my_words.html is a page for a browser"):
        load_vectors(words_html)


# The command

TRAIN = ["train", LEE, "--min-count", "100", "--vector-size", "8", "--epochs", "1"]


@pytest.mark.parametrize(
    "name, table, columns",
    [
        ("n.csv", ',ID,title\n0,7,"Good, Bad"\n1,8,Amélie\n2,9,\n', "id title"),
        ("n.csv", "\ufeffFilms\r\n\r\ntitle;id\r\nGood, Bad;7\r\nAmélie;8\r\n;\r\nAmélie;8\r\n", "id title"),
        ("n.csv", 'id,title\n7.0,"Good,\xa0Bad"\n,Lost\n8.0,Amélie\n', "id title"),
        ("n.tsv", "7\tGood, Bad\n8\tAmélie\n", "0 1"),
        ("n.jsonl", '{"id": 7, "title": "Good, Bad"}\n{"id": 8, "title": "Amélie"}\n', "id title"),
    ],
)
def test_convert_takes_names_from_a_table(name, table, columns):
    save_vectors(vectors_of([7, 8, 9, 10]), "v.kv")
    Path(name).write_bytes(table.encode())
    assert main(["convert", "v.kv", "--names", name, *columns.split(), "--page-words", "3", "-o", "v.html"]) == 0
    assert data_in("v.html")["words"] == [["Good, Bad", "7"], ["Amélie", "8"], "9"]


def test_train_writes_a_page(caplog):
    Path("n.csv").write_text("word,name\nthe,The Article\n")
    assert main([*TRAIN, "--names", "n.csv", "word", "name", "--page-words", "2", "-o", "v.html"]) == 0
    assert data_in("v.html")["words"] == [["The Article", "the"], "to"]
    assert "v.html will hold 2 of the" in caplog.text


@pytest.mark.parametrize(
    "options, message",
    [
        ("-o v.html", r"pip install 'gensim_glove\[page\]'"),
        ("-o v.kv --page-words 5", "for an .html page"),
        ("-o v.html --names n.csv id title", "n.csv has no column 'id'"),
        ("-o v.html --names n.csv word twice", "n.csv: row 3 calls 'xx' 'B', but an earlier row calls it 'A'"),
        ("-o v.html --names n.csv word name", "none of them is among the keys with a name"),
    ],
)
def test_mistakes_are_found_before_training(options, message, monkeypatch, capsys):
    Path("n.csv").write_text("word,name,twice\nxx,X,A\nxx,X,B\n")
    monkeypatch.setattr("gensim_glove._model.run.fit", lambda *_, **__: pytest.fail("It trained."))
    if "pip" in message:
        monkeypatch.setitem(sys.modules, "openTSNE", None)
    assert main([*TRAIN, *options.split()]) == 1
    assert re.search(message, capsys.readouterr().err)
    assert os.listdir() == ["n.csv"]


# The browser

ENTER, TAB, ESCAPE, LEFT, DOWN = "\ue007", "\ue004", "\ue00c", "\ue012", "\ue015"  # WebDriver's codes.
FLAGS = "headless disable-gpu disable-quic no-first-run disable-background-networking disable-component-update"
FLAGS += " disable-sync disable-dev-shm-usage force-prefers-reduced-motion"


@pytest.fixture(scope="module")
def browser():
    names = os.environ.get("CHROME_BIN", "chromium"), "chromium-browser", "google-chrome"
    program, driver = next(filter(None, map(shutil.which, names)), None), shutil.which("chromedriver")
    if not (program and driver):
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)("Install chromium and chromium-driver.")
    from selenium import webdriver

    options = webdriver.ChromeOptions()
    options.binary_location = program
    for flag in [*FLAGS.split(), "host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]:
        options.add_argument(f"--{flag}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium does not start as root without it.
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as session:
        yield session


class Page:
    """What a visitor can do and see. Each step waits for the drawing that follows it."""

    visits = itertools.count()  # In the address, so that an open page is loaded afresh.

    def __init__(self, browser):
        self.browser, self.run, self.devtools = browser, browser.execute_script, browser.execute_cdp_cmd

    def open(self, path, query="", size=DESKTOP, scheme="light"):
        metrics = {"width": size[0], "height": size[1], "deviceScaleFactor": 1, "mobile": size == PHONE}
        self.devtools("Emulation.setDeviceMetricsOverride", metrics)
        self.devtools("Emulation.setEmulatedMedia", {"features": [{"name": "prefers-color-scheme", "value": scheme}]})
        self.browser.get(f"{Path(path).absolute().as_uri()}?{next(self.visits)}#{urlencode({'q': query})}")
        self.settle()

    def settle(self):
        self.run("return new Promise((done) => setTimeout(() => requestAnimationFrame(() => setTimeout(done))))")

    def type(self, text):
        self.run("query.focus(); query.select(); document.execCommand('insertText', false, arguments[0])", text)

    def ask(self, text):
        self.type(text)
        self.step("search.requestSubmit()")

    def step(self, script):
        """Do something that changes the address."""
        self.run(f"return new Promise((done) => {{ onhashchange = () => requestAnimationFrame(done); {script} }})")

    def press(self, keys):
        self.browser.switch_to.active_element.send_keys(keys)
        self.settle()

    def click(self, selector):
        box = self.boxes(selector)[0]
        self.drag(*[(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)] * 2)

    def drag(self, start, end):
        for kind, (x, y) in ("mousePressed", start), ("mouseMoved", end), ("mouseReleased", end):
            self.devtools("Input.dispatchMouseEvent", {"type": kind, "x": x, "y": y, "button": "left", "clickCount": 1})
        self.settle()

    def each(self, selector, expression):
        return self.run(f"return [...document.querySelectorAll(arguments[0])].map((it) => {expression})", selector)

    def texts(self, selector):
        return [text for text in self.each(selector, "it.checkVisibility() && it.textContent") if text]

    def boxes(self, selector):
        return self.each(selector, "it.getBoundingClientRect().toJSON()")

    def places(self):
        boxes = self.boxes("#labels span")
        return {word: np.array([box["x"] + box["width"] / 2, box["bottom"]]) for word, box in zip(self.labels(), boxes)}

    def labels(self, kind=""):
        return self.texts(f"#labels span{kind}")

    def assert_answers(self, positive, negative=(), topn=10):
        """Only words whose cosines differ by less than the rounding may change places."""
        rows = self.each("#neighbours a", "[it.querySelector('.word').textContent, +it.lastChild.textContent]")
        ranking = VECTORS.most_similar(list(positive), list(negative), topn=len(WORDS))
        assert len(dict(rows)) == topn
        for (word, cosine), (_, best) in zip(rows, ranking):
            assert cosine == pytest.approx(dict(ranking)[word], abs=1e-3)
            assert dict(ranking)[word] == pytest.approx(best, abs=5e-4)

    def assert_labels_are_apart(self):
        boxes, (frame,) = self.boxes("#labels span"), self.boxes("#map")
        assert boxes
        for a, b in itertools.combinations(boxes, 2):
            assert a["right"] <= b["x"] or b["right"] <= a["x"] or a["bottom"] <= b["y"] or b["bottom"] <= a["y"]
        assert all(frame["x"] <= a["x"] and a["right"] <= frame["right"] + 1 and frame["y"] <= a["y"] for a in boxes)


@pytest.fixture
def page(browser, words_html):
    (page := Page(browser)).open(words_html)
    yield page
    assert not browser.get_log("browser")  # Errors of the script, and whatever the policy had to block.


def test_answers_are_those_of_most_similar(page):
    assert page.texts("#holds") == ["Holds all 400 words"] and page.browser.title == "my words"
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
        page.assert_answers(positive, negative)
    page.click("#more")
    page.assert_answers(SIGNED[-1:], topn=20)


def test_an_unknown_word_offers_near_spellings(page):
    meant = {"recieve": "receive", "amelie": "Amélie", "xray": "x-ray", "well-being": "well - being", "man++": "man"}
    for typed, word in (meant | {"allien": "Alien - Resurrection", "kingdom - mna + woman": "man"}).items():
        page.ask(typed)
        assert word in page.texts("#suggestions a")[:2] and not page.texts("#neighbours")
    page.click("#suggestions a")
    page.assert_answers(["kingdom", "woman"], ["man"])
    page.ask("man - man")
    assert page.texts("#message") == ["These words cancel each other out."]


def test_completion(page):
    for typed, first in ("ame", "Amélie"), ("york", "new_york"), ("Alien - R", "Alien - Resurrection"):
        page.type(typed)
        assert page.texts("#completions li")[0] == first
    page.type("woman + kingd")
    page.click("#completions li")
    page.assert_answers(["woman", "kingdom"])


def test_the_keyboard_is_enough_and_back_works(page):
    page.press("kin")
    assert page.texts("#completions li") == ["king", "kingdom", "king - man"]
    page.press(ESCAPE)
    assert not page.texts("#completions li")
    page.press(DOWN + DOWN + ENTER)
    page.assert_answers(["kingdom"])
    for row in 0, 1:  # From the box, past its button; and then from the heading, where the first step has left off.
        word = page.texts("#neighbours .word")[row]
        page.press(TAB + TAB + ENTER)
        page.assert_answers([word])
    page.step("history.go(-2)")
    page.assert_answers(["kingdom"])
    page.press("/")
    assert page.run("return document.activeElement.value") == "kingdom"
    page.step("history.back()")
    assert len(page.texts("#clusters li")) == N_TOPICS and not page.texts("#neighbours")


def test_the_map_moves_and_its_labels_stay_apart(page):
    def distance():
        page.assert_labels_are_apart()
        return np.linalg.norm(page.places()["king"] - page.places()[other])

    start = page.places()
    other = min(set(start) & set(PLAIN[1:]), key=lambda word: np.linalg.norm(start[word] - start["king"]))
    page.drag((700, 300), (720, 310))
    assert page.places()["king"] - start["king"] == pytest.approx([20, 10], abs=0.1)
    page.drag(page.places()["king"], (740, 330))
    before, centred = distance(), page.places()["king"]
    page.press(LEFT)
    assert page.places()["king"] - centred == pytest.approx([80, 0], abs=0.1)
    page.press("-")
    assert distance() == pytest.approx(before / 1.5, abs=0.1)
    x, y = page.places()["king"].tolist()
    page.devtools("Input.dispatchMouseEvent", {"type": "mouseWheel", "x": x, "y": y, "deltaX": 0, "deltaY": -100})
    page.settle()
    assert distance() > before / 1.4 and page.places()["king"] == pytest.approx([x, y], abs=2)
    page.click("#zoom-all")
    assert page.places()["king"] == pytest.approx(start["king"], abs=0.1)
    page.click("#labels span")
    page.assert_answers(["king"])


@pytest.mark.parametrize("size, scheme, word", [(DESKTOP, "light", "word371"), (PHONE, "dark", MARKUP[0])])
def test_the_answer_stands_out_on_any_screen(page, words_html, size, scheme, word):
    page.open(words_html, word, size, scheme)
    assert page.labels(".asked") == [word] and page.labels(".near") == page.texts("#neighbours .word")
    page.assert_answers([word])
    page.assert_labels_are_apart()
    assert page.run("return document.documentElement.scrollWidth") <= size[0]
    paper, ink = (
        int(re.search(r"\d+", page.each("body", f"getComputedStyle(it).{name}")[0])[0])
        for name in ("backgroundColor", "color")
    )
    assert (ink - paper if scheme == "dark" else paper - ink) > 180


def test_two_fingers_zoom(page, words_html):
    page.open(words_html, size=PHONE)
    start = page.places()
    for kind, reach in ("touchStart", 80), ("touchMove", 64), ("touchEnd", 0):
        fingers = [{"x": 180 + side * reach, "y": 280} for side in (-1, 1) if reach]
        page.devtools("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.settle()
    end = page.places()
    one, other = [word for word in start if word in end][:2]
    assert end[one] - end[other] == pytest.approx(0.8 * (start[one] - start[other]), abs=0.5)


def test_a_sum_in_arabic_runs_from_the_right(page):
    page.ask("ملك - رجل")
    first, second = page.boxes("#asked .word")
    assert second["right"] < first["x"] and page.each("#query", "it.matches(':dir(rtl)')") == [True]


def test_words_stay_text(page):
    for word in MARKUP:
        page.ask(word)
        assert page.texts("#asked") == page.labels(".asked") == [word]
        page.assert_answers([word])
    page.ask("<img src=y>")
    assert "<img src=y>" in page.texts("#message")[0]
    assert page.each("script, img", "it.tagName") == ["SCRIPT"] * 3


def test_a_named_item_is_found_by_name_and_by_key(page):
    vectors = vectors_of([10, 20, (3, 4), 50], matrix=[[1, 0], [1, 1], [0, 1], [1, 0]])
    save_vectors(vectors, "v.html", names={10: "Hamlet", 20: "Hamlet", (3, 4): MARKUP[0]}, page_words=3)
    page.open("v.html", "10")
    assert page.texts("#holds") == ["Holds the first 3 of 4 words"] and page.texts("#asked") == ["Hamlet (10)"]
    assert page.texts("#neighbours a") == ["Hamlet (20)0.707", f"{MARKUP[0]}0.000"]
    page.click("#neighbours a")
    assert page.texts("#asked") == ["Hamlet (20)"]
    page.ask("Hamlet")
    assert page.texts("#suggestions a") == ["Hamlet (10)", "Hamlet (20)"]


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
def test_odd_vectors_make_a_page(page, matrix, shown, labels):
    save_vectors(vectors_of("abcdefghijklmn"[: len(matrix)], matrix=matrix), "v.html")
    page.open("v.html", "a")
    assert shown in "".join(page.texts("#message, #neighbours"))
    assert "".join(sorted(page.labels())) == labels


def test_the_page_asks_for_nothing_and_may_not(page, words_html):
    page.browser.get_log("performance")
    page.open(words_html, "king")
    page.ask(MARKUP[2])
    events = [json.loads(entry["message"])["message"] for entry in page.browser.get_log("performance")]
    urls = [event["params"]["request"]["url"] for event in events if event["method"] == "Network.requestWillBeSent"]
    assert [url.partition("?")[0] for url in urls if url != "data:,"] == [words_html.as_uri()]

    with socket.create_server(("127.0.0.1", 0)) as server:
        script = """
            const image = Object.assign(new Image(), { src: arguments[0] });
            document.body.append(Object.assign(document.createElement("script"), { text: "window.ran = true" }));
            return Promise.allSettled([fetch(arguments[0]), image.decode()]).then(() => window.ran)"""
        assert page.run(script, f"http://127.0.0.1:{server.getsockname()[1]}/") is None
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert sum("Content Security Policy" in entry["message"] for entry in page.browser.get_log("browser")) >= 3
