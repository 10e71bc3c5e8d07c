// Reading a query such as "king - man + woman", where a word may itself hold spaces, plus signs and hyphens.

const MAX_QUERY = 1000;
// Where a sum may be split. Even if the page lacks them, "well-being" is no difference, and "c++" is not "c".
const SIGN = /−|(?<=^|\s)[-–+]|[-–](?=\s)|(?<!\+)\+(?!\+|$)/g;
const SIGN_WITHOUT_SPACES = /^[-–+−]|(?<!\+)[-–+−](?!\+|$)/g;

/** The terms, each with its sign, its text and where that starts, and its word if the page has one. */
function termsOf(query) {
  const isUnspaced = query.includes("+") && !/\s[-–+−]|[-–+−]\s/.test(query); // As in "king-man+woman".
  const signs = [...query.matchAll(isUnspaced ? SIGN_WITHOUT_SPACES : SIGN)].map((match) => match.index);
  const terms = [];
  for (let start = 0, sign = 1; start < query.length;) {
    const ends = [...signs.filter((at) => at >= start), query.length];
    const end = ends.findLast((at) => wordFor(query.slice(start, at).trim()) !== undefined) ?? ends[0];
    const text = query.slice(start, end).trim();
    if (text) terms.push({ sign, text, start: query.indexOf(text, start), word: wordFor(text) });
    sign = (text ? 1 : sign) * (query[end] === "+" ? 1 : -1);
    start = end + 1;
  }
  return terms.length || !query.trim() ? terms : [{ sign: 1, text: query.trim(), start: 0, word: undefined }];
}

function withTerm(query, { start, text }, replacement) {
  return query.slice(0, start) + replacement + query.slice(start + text.length);
}

/** Whole queries that finish the last term, or all of the text: "Alien - Res" may be the start of one name. */
function completedQueries(query, count) {
  const terms = termsOf(query),
    last = terms.at(-1);
  if (!last) return [];
  const isLastOpen = query.trimEnd().length === last.start + last.text.length;
  const starts = terms.filter((term) => term !== last || isLastOpen).map((term) => term.start);
  const completed = [...new Set([0, ...starts.slice(-2)])].flatMap((start) =>
    completionsOf(query.slice(start).trim(), count).map((word) => query.slice(0, start) + labels[word]),
  );
  return [...new Set(completed)].slice(0, count);
}

/** What may have been meant by an unknown term: near spellings, and for "king-man" the difference. */
function mendedQueries(query, term, count) {
  const meant = nearSpellingsOf(term.text, count).map((word) => labels[word]);
  const parts = term.text.split("-");
  if (parts.length > 1 && parts.every((part) => wordFor(part) !== undefined)) meant.push(parts.join(" - "));
  return meant.map((text) => ({ text, query: withTerm(query, term, text) }));
}
