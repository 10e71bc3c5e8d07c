// The search box and its completions.

const N_SUGGESTIONS = 8;
const hasTouchScreen = matchMedia("(pointer: coarse)").matches;
const input = byId("query"),
  completions = byId("completions");
let choices = []; // What the box may hold: the text as it was typed, and then each completion.

function putInBox(text) {
  if (input.value !== text) input.value = text; // Otherwise the caret would jump to the end.
  input.dir = directionOfText(text);
}

function offerCompletions(offers) {
  choices = [input.value, ...offers.map(({ query }) => query)];
  completions.replaceChildren(
    ...offers.map(({ query, word, span }, at) =>
      element("li", { id: `completion-${at}`, role: "option" }, sumElement(query), keyElement(word, span.text)),
    ),
  );
  completions.hidden = !offers.length;
  input.setAttribute("aria-expanded", offers.length > 0);
  input.removeAttribute("aria-activedescendant");
}

/** The choice goes into the box at once, so whatever comes next takes it. Past either end is the text as typed. */
function stepThroughCompletions(step) {
  const options = [null, ...completions.children];
  const at = (options.indexOf(completions.querySelector('[aria-selected="true"]')) + step) % options.length;
  const next = options.at(at);
  for (const option of completions.children) option.setAttribute("aria-selected", option === next);
  input.setAttribute("aria-activedescendant", next?.id ?? "");
  next?.scrollIntoView({ block: "nearest" });
  putInBox(choices.at(at));
}

function listenToSearch(ask) {
  const complete = () => {
    putInBox(input.value);
    offerCompletions(completedQueries(input.value, N_SUGGESTIONS));
  };
  const submit = (query) => {
    if (hasTouchScreen) input.blur(); // Its keyboard would cover the answer.
    ask(query.trim());
  };
  input.maxLength = MAX_QUERY;
  input.addEventListener("input", complete);
  input.addEventListener("blur", () => offerCompletions([]));
  input.addEventListener("keydown", (event) => {
    if (event.isComposing) return;
    if (event.key === "Escape") {
      putInBox(choices[0]);
      offerCompletions([]);
    }
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    if (completions.hidden) complete();
    stepThroughCompletions(event.key === "ArrowDown" ? 1 : -1);
  });
  completions.addEventListener("mousedown", (event) => event.preventDefault()); // It would close the list.
  completions.addEventListener("click", ({ target }) => {
    const at = [...completions.children].indexOf(target.closest("li"));
    if (at >= 0) submit(choices[at + 1]);
  });
  byId("search").addEventListener("submit", (event) => {
    event.preventDefault();
    submit(input.value);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === input) return;
    event.preventDefault();
    input.select();
    input.focus();
  });
}
