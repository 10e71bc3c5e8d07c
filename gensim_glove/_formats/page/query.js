// Reading a query such as "king - man + woman", where a word may itself hold spaces, plus signs and hyphens.

const MAX_QUERY = 1000;
// Where a sum may be split. Even if the page lacks them, "well-being" is no difference, and "c++" is not "c".
const SIGN = /−|(?<=^|\s)[-–+]|[-–](?=\s)|(?<!\+)\+(?!\+|$)/g;
const SIGN_WITHOUT_SPACES = /^[-–+−]|(?<!\+)[-–+−](?!\+|$)/g;

/** The terms, each with its sign, its text and where that starts, and its word if the page has one. */
function termsOf(query) {
  const narrow = query.replaceAll("＋", "+").replaceAll("－", "−"); // East Asian keyboards give wide signs.
  const isUnspaced = narrow.includes("+") && !/\s[-–+−]|[-–+−]\s/.test(narrow); // As in "king-man+woman".
  const signs = [...narrow.matchAll(isUnspaced ? SIGN_WITHOUT_SPACES : SIGN)].map((match) => match.index);
  const terms = [];
  for (let start = 0, sign = 1; start < query.length;) {
    const ends = [...signs.filter((at) => at >= start), query.length];
    const end = ends.findLast((at) => wordFor(query.slice(start, at).trim()) !== undefined) ?? ends[0];
    const text = query.slice(start, end).trim();
    if (text) terms.push({ sign, text, start: query.indexOf(text, start), word: wordFor(text) });
    sign = (text ? 1 : sign) * (narrow[end] === "+" ? 1 : -1);
    start = end + 1;
  }
  return terms.length || !query.trim() ? terms : [{ sign: 1, text: query.trim(), start: query.search(/\S/) }];
}

const endOf = ({ start, text }) => start + text.length;

function withSpan(query, span, replacement) {
  return query.slice(0, span.start) + replacement + query.slice(endOf(span));
}

/** The stretches of a query around a term, longest first. Any of them may be one name, as "Alien - Res" is. */
function spansAround(query, terms, term) {
  const at = terms.indexOf(term);
  const starts = new Set([query.search(/\S/), ...terms.slice(Math.max(at - 2, 0), at + 1).map(({ start }) => start)]),
    ends = new Set([query.trimEnd().length, ...terms.slice(at, at + 3).map(endOf)]);
  return [...starts]
    .flatMap((start) => [...ends].map((end) => ({ start, text: query.slice(start, end) })))
    .sort((one, other) => other.text.length - one.text.length);
}

/** The words that the `finders` give for the spans, each once, with its span and the query that has it there. */
function offersFor(query, spans, finders, count) {
  const offers = new Map();
  for (const find of finders) {
    for (const span of spans) {
      for (const word of offers.size < count ? find(span.text, count) : []) {
        if (!offers.has(word)) offers.set(word, { word, span, query: withSpan(query, span, labels[word]) });
      }
    }
  }
  return [...offers.values()].slice(0, count);
}

/** Ways to finish what is being typed. */
function completedQueries(query, count) {
  const terms = termsOf(query);
  if (!terms.length) return [];
  const spans = spansAround(query, terms, terms.at(-1)).filter((span) => endOf(span) === query.trimEnd().length);
  return offersFor(query, spans, [completionsOf, wordsHolding], count);
}

/** What may have been meant by an unknown term. */
function mendedQueries(query, terms, term, count) {
  const finders = [completionsOf, nearSpellingsOf, wordsHolding];
  return [
    ...offersFor(query, spansAround(query, terms, term), finders, count),
    ...sumsOfParts(term.text).map((sum) => ({ sum, span: term, query: withSpan(query, term, sum) })),
  ];
}

/** "king-man" may be a difference, and "red wine" or "北京大学" a sum. */
function sumsOfParts(text) {
  const segments = [...new Intl.Segmenter([], { granularity: "word" }).segment(text)];
  const [parts, sign] = text.includes("-")
    ? [text.split("-"), " - "]
    : [segments.filter(({ isWordLike }) => isWordLike).map(({ segment }) => segment), " + "];
  return parts.length > 1 && parts.every((part) => wordLabelled(part) !== undefined) ? [parts.join(sign)] : [];
}
