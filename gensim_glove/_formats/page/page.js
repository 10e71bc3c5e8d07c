// The start and the answers, and setting the page going.

const N_NEIGHBOURS = 10,
  MAX_NEIGHBOURS = 50;
const panel = document.querySelector("main");
const counted = (number) => number.toLocaleString("en");
const which = (count) => (data.hasCounts ? `${counted(count)} most frequent` : `first ${counted(count)}`);

function ask(query) {
  if (query === queryInAddress()) show();
  else location.hash = addressOf(query);
}

function describePage() {
  const all = data.total === 1 ? "1 word" : `all ${counted(data.total)} words`;
  byId("home").textContent = title;
  byId("holds").textContent =
    labels.length < data.total ? `Holds the ${which(labels.length)} of ${counted(data.total)} words` : `Holds ${all}`;
  byId("clusters").append(
    ...data.examples.map((words, cluster) => {
      const links = words.flatMap((word) => [" · ", linkTo(labels[word], wordElement(labels[word]))]).slice(1);
      return coloured(element("li", {}, dotElement(), element("span", {}, ...links)), { cluster });
    }),
  );
  const classic = ["king", "man", "woman"].map(wordFor);
  const [first, second, third] = (classic.includes(undefined) ? (data.examples[0] ?? []) : classic).map(
    (word) => labels[word],
  );
  const example = `${first} - ${second} + ${third}`;
  byId("example").replaceChildren(linkTo(example, sumElement(example)));
  byId("sums").hidden = third === undefined || labels.length < 4;
}

// Answers

function show(count = N_NEIGHBOURS, earlierView) {
  const query = queryInAddress(),
    terms = termsOf(query);
  const { found = [], message = "", suggestions = [] } = terms.length ? answerTo(query, terms, count) : {};
  const marks = markOnMap(
    found.length ? terms.map(({ word }) => word) : [],
    found.map(({ word }) => word),
    earlierView,
  );
  putInBox(query);
  offerCompletions([]);
  document.title = terms.length ? `${query} · ${title}` : title;
  byId("caption").textContent = captionFor(marks);
  byId("start").hidden = terms.length > 0;
  byId("answer").hidden = !terms.length;
  byId("asked").replaceChildren(sumElement(query));
  byId("message").textContent = message;
  byId("suggestions").replaceChildren(...suggestions.map(suggestionItem));
  byId("found").hidden = !found.length;
  byId("neighbours").replaceChildren(
    ...found.map(({ word, score }) =>
      neighbourRow(
        marks.find((mark) => mark.word === word),
        score,
      ),
    ),
  );
  byId("more").hidden = found.length < count || count >= MAX_NEIGHBOURS;
  byId("status").textContent = found.length
    ? `Nearest: ${found
        .slice(0, 3)
        .map(({ word }) => labels[word])
        .join(", ")}`
    : message;
}

function describeVisit() {
  const count = Math.max(byId("neighbours").children.length, N_NEIGHBOURS);
  return { count, view: settledView(), panelTop: panel.scrollTop, pageTop: scrollY };
}

function followAddress(earlier) {
  const hadFocus = panel.contains(document.activeElement);
  show(earlier?.count, earlier?.view);
  if (hadFocus) byId("asked").focus(); // The link that had it is gone.
  panel.scrollTop = earlier?.panelTop ?? 0;
  if (earlier) scrollTo(0, earlier.pageTop);
}

function answerTo(query, terms, count) {
  const quoted = ({ text }) => `“\u2068${text}\u2069”`;
  const unknown = terms.find(({ word }) => word === undefined);
  if (unknown) {
    const suggestions = mendedQueries(query, terms, unknown, N_SUGGESTIONS),
      typed = quoted(suggestions[0]?.span ?? unknown);
    if (wordKeyed(unknown.text) !== undefined) {
      return { suggestions, message: `${quoted(unknown)} is both a key and a part of a name. Did you mean:` };
    }
    const where =
      labels.length < data.total ? `among the ${counted(labels.length)} words of this page` : "on this page";
    return { suggestions, message: `${typed} is not ${where}.${suggestions.length ? " Did you mean:" : ""}` };
  }
  const blank = terms.find(({ word }) => !vectorOf(word).some(Boolean));
  if (blank)
    return { message: `Nothing is known about ${quoted(blank)}: its vector is zero, so it has no neighbours.` };
  const direction = directionOf(terms);
  if (!direction) return { message: "These words cancel each other out." };
  const asked = new Set(terms.map(({ word }) => word));
  const found = nearest(direction, count + asked.size)
    .filter(({ word }) => !asked.has(word))
    .slice(0, count);
  return found.length ? { found } : { message: "There are no other words to compare with." };
}

function captionFor(marks) {
  if (marks.some(({ isGuest }) => isGuest)) return "Rings are rarer words, set beside similar ones.";
  const shown = mapped.length < directed.length ? `The ${which(mapped.length)} words. ` : "";
  return `${shown}Drag to move, ${hasTouchScreen ? "pinch" : "scroll"} to zoom.`;
}

function suggestionItem({ query, span, word, sum }) {
  const parts = sum ? [sumElement(sum)] : [wordElement(labels[word]), keyElement(word, span.text)];
  return element("li", {}, linkTo(query, ...parts));
}

function neighbourRow(point, cosine) {
  const bar = element("span", { className: "bar" }),
    label = labels[point.word];
  bar.style.setProperty("--share", `${100 * Math.max(cosine, 0)}%`);
  const number = element("span", { className: "cosine" }, cosine.toFixed(3));
  return coloured(element("li", {}, linkTo(label, dotElement(), wordElement(label), bar, number)), point);
}

function showMore() {
  const shown = byId("neighbours").children.length;
  show(shown + N_NEIGHBOURS);
  byId("neighbours").children[shown]?.firstChild.focus();
}

/** After the first click of a double click, another word has come under the pointer. */
function ignoreSecondClick(event) {
  if (event.detail < 2 || !event.target.closest("a, #map, #more")) return;
  event.preventDefault();
  event.stopPropagation();
}

const askFor = (word) => ask(labels[word]);
describePage();
listenToAddress(describeVisit, followAddress);
listenToSearch(ask);
listenToPointers(askFor);
listenToKeys(askFor);
redrawOnChanges();
byId("more").addEventListener("click", showMore);
addEventListener("click", ignoreSecondClick, { capture: true });
moveTo(wholeView());
show();
if (!hasTouchScreen) input.focus();
