// Drawing the map: dots and lines on a canvas, and labels above it.

const canvas = mapElement.querySelector("canvas");
let labelled = []; // The points that have a label now, with their places and their labels' boxes in pixels.
let isDrawPending = false;

function requestDraw() {
  if (!isDrawPending) requestAnimationFrame(draw);
  isDrawPending = true;
}

function draw() {
  isDrawPending = false;
  if (glide) advanceGlide();
  const dots = visible([...points.values()]),
    marks = visible(marked);
  const markedWords = new Set(marked.map(({ word }) => word)),
    kind = marked.length ? "other" : "plain";
  const others = dots.filter(({ word }) => !markedWords.has(word)).map((dot) => ({ ...dot, kind }));
  labelled = placeLabels(marks, others, mapElement.clientWidth, mapElement.clientHeight);
  paint(dots, marks);
  byId("labels").replaceChildren(...labelled.map(labelElement));
  const id = `label-${currentLabel()?.word}`;
  byId(id)?.setAttribute("aria-selected", true);
  mapElement.setAttribute("aria-activedescendant", id);
}

const middleOfLabel = ({ box }) => ({ x: box.left + box.width / 2, y: box.top + box.height / 2 });
const cheapest = (some, costOf) => some.toSorted((one, other) => costOf(one) - costOf(other))[0];

/** The label that Enter chooses: the anchor's, or else the one nearest the middle. */
function currentLabel() {
  const middle = middleOfMap();
  return cheapest(labelled, (point) => (point.word === anchor?.word ? -1 : distance(middleOfLabel(point), middle)));
}

function paint(dots, marks) {
  const pen = canvas.getContext("2d"),
    theme = getComputedStyle(canvas);
  const colour = (name) => theme.getPropertyValue(`--${name}`);
  const colours = data.examples.map((_, cluster) => colour(`cluster-${cluster}`));
  const disc = ({ x, y }, radius, fill) => {
    pen.fillStyle = fill;
    pen.beginPath();
    pen.arc(x, y, radius, 0, 2 * Math.PI);
    pen.fill();
  };
  canvas.width = mapElement.clientWidth * devicePixelRatio;
  canvas.height = mapElement.clientHeight * devicePixelRatio;
  pen.scale(devicePixelRatio, devicePixelRatio);

  const spacing = (SIDE * scaleAt(view.zoom)) / Math.sqrt(points.size);
  pen.globalAlpha = marked.length ? 0.3 : 0.65;
  for (const dot of dots) disc(dot, Math.min(1 + spacing / 10, 3.5), colours[dot.cluster]);

  pen.globalAlpha = 1;
  pen.strokeStyle = colour("faint");
  for (const { x, y, box, kind } of labelled) {
    const end = [clamp(x, box.left, box.left + box.width), clamp(y, box.top, box.top + box.height)];
    if (kind === "asked" || kind === "near" || Math.hypot(end[0] - x, end[1] - y) > 8) {
      pen.stroke(new Path2D(`M ${x} ${y} L ${end}`));
    }
  }
  for (const mark of [...marks].reverse()) {
    const radius = mark.kind === "asked" ? 7 : 5;
    disc(mark, radius + 1.5, colour("ground"));
    disc(mark, radius, mark.kind === "asked" ? colour("ink") : colours[mark.cluster]);
    if (mark.isGuest) disc(mark, radius - 2.2, colour("ground"));
  }
}

function labelElement(point) {
  const { word, kind, box } = point;
  const label = element("span", { id: `label-${word}`, className: kind, role: "option" }, labels[word]);
  label.dataset.word = word;
  label.style.translate = `${box.left}px ${box.top}px`;
  return coloured(label, point);
}

function redrawOnChanges() {
  new ResizeObserver(() => {
    labelSizes.clear(); // They wrap at the map's width, and the map changes with the size of the font.
    requestDraw();
  }).observe(mapElement);
  for (const setting of ["(prefers-color-scheme: dark)", "(forced-colors: active)"]) {
    matchMedia(setting).addEventListener("change", requestDraw);
  }
}
