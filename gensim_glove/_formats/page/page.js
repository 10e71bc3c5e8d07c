// The search box and the answers. The address holds the query, and all that is shown follows from it.

const N_NEIGHBOURS = 10,
  MAX_NEIGHBOURS = 50,
  N_SUGGESTIONS = 8;
const byId = (id) => document.getElementById(id);
const input = byId("query"),
  completions = byId("completions");
const hasTouchScreen = matchMedia("(pointer: coarse)").matches;
const counted = (number) => number.toLocaleString("en");
const which = (count) => (data.hasCounts ? `${counted(count)} most frequent` : `first ${counted(count)}`);
const addressOf = (query) => `#${new URLSearchParams(query ? { q: query } : {})}`;
const queryInAddress = () => (new URLSearchParams(location.hash.slice(1)).get("q") ?? "").slice(0, MAX_QUERY);

// The title is taken from the file's name as it is opened, so renaming the file renames the page.
const fileName = new URLSearchParams(`name=${location.pathname.replace(/[+&]/g, encodeURIComponent)}`).get("name");
const title = fileName.match(/([^/]+)\.html?$/i)?.[1].replaceAll("_", " ") ?? "Words";

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const wordElement = (text) => element("span", { className: "word" }, text);
const linkTo = (query, ...children) => element("a", { href: addressOf(query) }, ...children);
const dotElement = () => element("span", { className: "dot" });

function coloured(made, point) {
  made.style.setProperty("--colour", colourOf(point));
  return made;
}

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
      return coloured(element("li", { dir: "auto" }, dotElement(), element("span", {}, ...links)), { cluster });
    }),
  );
  const classic = ["king", "man", "woman"].map(wordFor);
  const [first, second, third] = (classic.includes(undefined) ? (data.examples[0] ?? []) : classic).map(
    (word) => labels[word],
  );
  const example = `${first} - ${second} + ${third}`;
  Object.assign(byId("example"), { href: addressOf(example), textContent: example, dir: "auto" });
  byId("sums").hidden = third === undefined || labels.length < 4;
}

// Answers

function show(count = N_NEIGHBOURS) {
  const query = queryInAddress(),
    terms = termsOf(query);
  const { found = [], message = "", suggestions = [] } = terms.length ? answerTo(query, terms, count) : {};
  const marks = markOnMap(
    found.length ? terms.map(({ word }) => word) : [],
    found.map(({ word }) => word),
  );
  input.value = query;
  offerCompletions([]);
  document.title = terms.length ? `${query} · ${title}` : title;
  byId("caption").textContent = captionFor(marks);
  byId("start").hidden = terms.length > 0;
  byId("answer").hidden = !terms.length;
  byId("asked").replaceChildren(
    ...terms.flatMap(({ sign, text, word }, at) => [
      sign < 0 ? " − " : at ? " + " : "",
      wordElement(labels[word] ?? text),
    ]),
  );
  byId("message").textContent = message;
  byId("suggestions").replaceChildren(
    ...suggestions.map(({ text, query }) => element("li", {}, linkTo(query, wordElement(text)))),
  );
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

function followAddress() {
  const hadFocus = document.activeElement.closest("main");
  show();
  document.querySelector("main").scrollTop = 0;
  if (hadFocus) byId("asked").focus(); // The link that had it is gone.
}

function answerTo(query, terms, count) {
  const quoted = ({ text }) => `“\u2068${text}\u2069”`;
  const unknown = terms.find(({ word }) => word === undefined);
  if (unknown) {
    const suggestions = mendedQueries(query, unknown, N_SUGGESTIONS);
    const where =
      labels.length < data.total ? `among the ${counted(labels.length)} words of this page` : "on this page";
    return { suggestions, message: `${quoted(unknown)} is not ${where}.${suggestions.length ? " Did you mean:" : ""}` };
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

// Completion

function offerCompletions(queries) {
  completions.replaceChildren(
    ...queries.map((query, at) => element("li", { id: `completion-${at}`, role: "option", dir: "auto" }, query)),
  );
  completions.hidden = !queries.length;
  input.setAttribute("aria-expanded", queries.length > 0);
  input.removeAttribute("aria-activedescendant");
}

const selectedCompletion = () => completions.querySelector('[aria-selected="true"]');

/** One step past either end leads back to the text as it was typed. */
function stepThroughCompletions(step) {
  const choices = [null, ...completions.children];
  const next = choices.at((choices.indexOf(selectedCompletion()) + step) % choices.length);
  for (const option of completions.children) option.setAttribute("aria-selected", option === next);
  input.setAttribute("aria-activedescendant", next?.id ?? "");
}

function listenToSearch() {
  const complete = () => offerCompletions(completedQueries(input.value, N_SUGGESTIONS));
  input.maxLength = MAX_QUERY;
  input.addEventListener("input", complete);
  input.addEventListener("blur", () => offerCompletions([]));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") offerCompletions([]);
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    if (completions.hidden) complete();
    stepThroughCompletions(event.key === "ArrowDown" ? 1 : -1);
  });
  completions.addEventListener("mousedown", (event) => event.preventDefault()); // It would close the list.
  completions.addEventListener("click", ({ target }) => target.matches("li") && submit(target.textContent));
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    submit(selectedCompletion()?.textContent ?? input.value.trim());
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.select();
    input.focus();
  });
}

function submit(query) {
  if (hasTouchScreen) input.blur(); // Its keyboard would cover the answer.
  ask(query);
}

describePage();
listenToSearch();
listenToMap((word) => ask(labels[word]));
byId("more").addEventListener("click", showMore);
addEventListener("hashchange", followAddress);
moveTo(wholeView());
show();
if (!hasTouchScreen) input.focus();
