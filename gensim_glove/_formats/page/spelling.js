// From typed text to words: the word itself, its completions, and near spellings.

const withoutCase = (text) => text.normalize("NFKC").toLowerCase().replaceAll("_", " ");
const ACCENTS = /[\u0300-\u036f\u0591-\u05bd\u05c1\u05c2\u064b-\u065f]/g; // With Hebrew and Arabic vowel marks.
const withoutAccents = (text) => withoutCase(text).normalize("NFD").replace(ACCENTS, "");
const partsOf = (spelling) => spelling.match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
// In a script that is written without spaces, a part of a name may start after any letter.
const BEFORE_A_PART =
  /[^\p{L}\p{M}\p{N}]|[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Thai}\p{scx=Lao}\p{scx=Khmr}\p{scx=Mymr}]/u;

const wordLabelled = lookUpIn(labels),
  wordKeyed = lookUpIn(keys);
const spellings = labels.map(withoutAccents);

/** A function that finds a text as it is, or else in any case. */
function lookUpIn(texts) {
  const indexOf = (list) => new Map(list.map((text, word) => [text, word]).reverse()); // The most frequent wins.
  const exactly = indexOf(texts),
    inAnyCase = indexOf(texts.map(withoutCase));
  return (text) => exactly.get(text) ?? inAnyCase.get(withoutCase(text));
}

/** A key that is also a part of another item's name, as in "101 Dalmatians", could mean either, and finds neither. */
function wordFor(text) {
  const word = wordLabelled(text) ?? wordKeyed(text);
  if (!isFoundByKey(word, text)) return word;
  const typed = withoutAccents(text);
  const hasIt = (spelling) => spelling.includes(typed) && partsOf(spelling).includes(typed);
  return hasIt(spellings[word]) || !spellings.some(hasIt) ? word : undefined;
}

function isFoundByKey(word, text) {
  return word !== undefined && word === wordKeyed(text) && word !== wordLabelled(text);
}

/** Where a part of a spelling starts with the typed text, other than at the `taken` places; -1 if none does. */
function placeOfPart(typed, spelling, taken = []) {
  for (let at = spelling.indexOf(typed); at >= 0; at = spelling.indexOf(typed, at + 1)) {
    if ((at === 0 || BEFORE_A_PART.test(spelling[at - 1])) && !taken.includes(at)) return at;
  }
  return -1;
}

/** Whether each typed part starts a different part of a spelling. They come longest first, or "t" might take "the". */
function hasParts(parts, spelling) {
  const taken = [];
  for (const part of parts) {
    taken.push(placeOfPart(part, spelling, taken));
    if (taken.includes(-1)) return false;
  }
  return true;
}

/** The word itself, then those that start with the text, have a part that does, or have its parts in any order. */
function completionsOf(text, count) {
  const typed = withoutAccents(text),
    parts = partsOf(typed).sort((one, other) => other.length - one.length),
    itself = wordLabelled(text),
    best = [];
  const scoreOf = (spelling) => {
    const at = placeOfPart(typed, spelling);
    if (at >= 0) return at === 0 ? 3 : 2;
    return parts.length > 1 && hasParts(parts, spelling) ? 1 : 0;
  };
  spellings.forEach((spelling, word) => {
    const score = word === itself ? 4 : scoreOf(spelling);
    if (score) keepBest(best, { word, score }, count);
  });
  const words = best.map(({ word }) => word),
    keyed = wordKeyed(text);
  return keyed === undefined || words.includes(keyed) ? words : [...words.slice(0, count - 1), keyed];
}

/** The words that have the text anywhere, as "rathaus" has "haus". */
function wordsHolding(text, count) {
  const typed = withoutAccents(text);
  return [...spellings.keys()].filter((word) => spellings[word].includes(typed)).slice(0, count);
}

/** Words a few slips of the finger away. A name of several words may match by its start. */
function nearSpellingsOf(text, count) {
  const typed = withoutAccents(text),
    best = [];
  const limit = [2, 4, 9].filter((length) => typed.length >= length).length;
  const slipsTo = slipCounter(typed, limit);
  spellings.forEach((spelling, word) => {
    let slips = slipsTo(spelling);
    const end = spelling.indexOf(" ", typed.length - 1);
    if (end > 0) slips = Math.min(slips, slipsTo(spelling.slice(0, end)) + 0.5);
    if (slips < limit + 1) keepBest(best, { word, score: -slips }, count);
  });
  return best.map(({ word }) => word);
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
