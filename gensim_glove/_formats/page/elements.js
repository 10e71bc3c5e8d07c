// The pieces that the page is made of. Words enter it here, as text, and each runs in its own direction.

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufeff]/;
const byId = (id) => document.getElementById(id);

/** Strings among the children become text, never markup. */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

const wordElement = (text) => element("bdi", { className: "word" }, text);
const linkTo = (query, ...children) => element("a", { href: addressOf(query) }, ...children);
const dotElement = () => element("span", { className: "dot" });

function coloured(made, { cluster }) {
  made.style.setProperty("--colour", `var(--cluster-${cluster})`);
  return made;
}

/** A sum runs from the right only if all of its letters do. Otherwise "c++" would turn into "++c" in the search box. */
function directionOfText(text) {
  return text.match(/\p{L}/gu)?.every((letter) => RIGHT_TO_LEFT.test(letter)) ? "rtl" : "ltr";
}

/** The key of a word, if that is what was typed for it. */
function keyElement(word, typed) {
  return isFoundByKey(word, typed) ? element("small", { dir: "ltr" }, " key ", element("bdi", {}, keys[word])) : "";
}

function sumElement(query) {
  const parts = termsOf(query).flatMap(({ sign, text, word }, at) => [
    sign < 0 ? " − " : at ? " + " : "",
    wordElement(labels[word] ?? text),
    keyElement(word, text),
  ]);
  return element("span", { dir: directionOfText(query) }, ...parts);
}
