// The page's words and their vectors. A word is its position in `labels`, where the most frequent come first.

const data = JSON.parse(document.getElementById("data").textContent);
const labels = data.words.map((word) => (Array.isArray(word) ? word[0] : word));
const keys = data.words.map((word) => (Array.isArray(word) ? word[1] : word));
const digits = document.getElementById("values").textContent;
const size = digits.length / 2 / labels.length;
const matrix = new Float32Array(labels.length * size);
const FIRST_DIGIT = 63,
  LARGEST_VALUE = 2047;

for (let at = 0; at < matrix.length; at++) {
  const high = digits.charCodeAt(2 * at) - FIRST_DIGIT,
    low = digits.charCodeAt(2 * at + 1) - FIRST_DIGIT;
  matrix[at] = 64 * high + low - LARGEST_VALUE;
}

/** The words whose vector is not zero. The others have no direction, and so no cosine. */
const directed = [...labels.keys()].filter((word) => normalise(vectorOf(word)));

function vectorOf(word) {
  return matrix.subarray(word * size, (word + 1) * size);
}

/** Give a vector the length 1, and say whether it had a length. */
function normalise(vector) {
  let squares = 0;
  for (let at = 0; at < size; at++) squares += vector[at] ** 2;
  if (squares < 1e-12) return false;
  const length = Math.sqrt(squares);
  for (let at = 0; at < size; at++) vector[at] /= length;
  return true;
}

/** The direction of a sum of words of length 1, as in gensim's most_similar; null if they cancel out. */
function directionOf(terms) {
  const sum = new Float32Array(size);
  for (const { word, sign } of terms) vectorOf(word).forEach((value, at) => (sum[at] += sign * value));
  return normalise(sum) ? sum : null;
}

function nearest(direction, count, candidates = directed) {
  const best = [];
  for (const word of candidates) {
    let cosine = 0;
    for (let at = 0, start = word * size; at < size; at++) cosine += direction[at] * matrix[start + at];
    keepBest(best, { word, score: cosine }, count);
  }
  return best;
}

/** Put an entry in a short list that is sorted by score. Of equals, the earlier stays ahead. */
function keepBest(best, entry, count) {
  let at = best.length;
  while (at > 0 && best[at - 1].score < entry.score) at--;
  if (at < count) best.splice(at, 0, entry);
  if (best.length > count) best.pop();
}
