// The address holds the query, and all that is shown follows from it.

/** Only percent signs are read: "+" and "&" stand for themselves. Unlike decodeURIComponent, it accepts "100%". */
const decoded = (text) => new URLSearchParams(`text=${text.replace(/[+&]/g, encodeURIComponent)}`).get("text");
const addressOf = (query) => `#${new URLSearchParams(query ? { q: query } : {})}`.replaceAll("+", "%20");
const queryInAddress = () => decoded(location.hash.match(/^#q=(.*)/)?.[1] ?? "").slice(0, MAX_QUERY);

// The title is taken from the file's name as it is opened, so renaming the file renames the page.
const fileName = decoded(location.pathname);
const title = fileName.match(/([^/]+)\.html?$/i)?.[1].replaceAll("_", " ") ?? "Words";

/** When the address changes, call `arrive`. After Back or Forward, it gets what `describe` gave on leaving. */
function listenToAddress(describe, arrive) {
  const descriptions = new Map(); // They are kept here, since browsers limit how often the history may be written to.
  const entryInHistory = () => {
    if (!history.state) history.replaceState(Math.random(), "");
    return history.state;
  };
  let entry = entryInHistory();
  history.scrollRestoration = "manual";
  addEventListener("hashchange", () => {
    descriptions.set(entry, describe());
    entry = entryInHistory();
    arrive(descriptions.get(entry));
  });
}
