// From typed text to words: the word itself, its completions, and near spellings.

const withoutCase = (text) => text.normalize("NFKC").toLowerCase().replaceAll("_", " ");
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]/g; // With Hebrew and Arabic vowel marks.
const withoutAccents = (text) => withoutCase(text).normalize("NFD").replace(ACCENTS, "");

const exactly = indexOf([labels, keys], (text) => text);
const inAnyCase = indexOf([labels, keys], withoutCase);
const spellings = labels.map(withoutAccents);

function indexOf(lists, simplify) {
  const index = new Map();
  for (const list of lists) {
    list.forEach((text, word) => {
      const simple = simplify(text);
      if (!index.has(simple)) index.set(simple, word);
    });
  }
  return index;
}

function wordFor(text) {
  return exactly.get(text) ?? inAnyCase.get(withoutCase(text));
}

/** The word itself, then those that start with the text, then those with a later part that does. */
function completionsOf(text, count) {
  const typed = withoutAccents(text),
    itself = wordFor(text),
    best = [];
  spellings.forEach((spelling, word) => {
    const at = spelling.indexOf(typed);
    if (word === itself) keepBest(best, { word, score: 3 }, count);
    else if (at >= 0)
      keepBest(best, { word, score: at === 0 ? 2 : /[\p{L}\p{N}]/u.test(spelling[at - 1]) ? 0 : 1 }, count);
  });
  return best.map(({ word }) => word);
}

/** Words a few slips of the finger away. A name of several words may match by its start. */
function nearSpellingsOf(text, count) {
  const typed = withoutAccents(text),
    best = [];
  const limit = typed.length < 4 ? 1 : typed.length < 9 ? 2 : 3;
  const slipsTo = slipCounter(typed, limit);
  spellings.forEach((spelling, word) => {
    let slips = slipsTo(spelling);
    const end = spelling.indexOf(" ", typed.length - 1);
    if (end > 0) slips = Math.min(slips, slipsTo(spelling.slice(0, end)) + 0.5);
    if (slips < limit + 1) keepBest(best, { word, score: -slips }, count);
  });
  return [...new Set([...best.map(({ word }) => word), ...completionsOf(text, count)])].slice(0, count);
}

/** A function that counts the letters added, dropped, changed or swapped, and gives up past `limit`. */
function slipCounter(typed, limit) {
  let [older, above, row] = [0, 0, 0].map(() => new Int32Array(typed.length + 1));
  return (other) => {
    if (Math.abs(other.length - typed.length) > limit) return Infinity;
    for (let j = 0; j <= typed.length; j++) row[j] = j;
    for (let i = 1; i <= other.length; i++) {
      [older, above, row] = [above, row, older];
      let least = (row[0] = i);
      for (let j = 1; j <= typed.length; j++) {
        const isSwap = i > 1 && j > 1 && other[i - 1] === typed[j - 2] && other[i - 2] === typed[j - 1];
        const changed = isSwap ? older[j - 2] + 1 : above[j - 1] + (other[i - 1] === typed[j - 1] ? 0 : 1);
        row[j] = Math.min(changed, above[j] + 1, row[j - 1] + 1);
        least = Math.min(least, row[j]);
      }
      if (least > limit) return Infinity;
    }
    return row[typed.length];
  };
}
