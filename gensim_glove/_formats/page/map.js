// The map: dots on a canvas, labels above it, and the ways to move about.

const SIDE = 9999,
  MAX_ZOOM = 80,
  MAX_FITTED_ZOOM = 5,
  GLIDE_MS = 450,
  N_HOSTS = 8;
const mapElement = document.getElementById("map"),
  canvas = mapElement.querySelector("canvas");
const mapped = directed.slice(0, data.points.length / 3);
const points = new Map(
  mapped.map((word, at) => {
    const [x, y, cluster] = data.points.slice(3 * at, 3 * at + 3);
    return [word, { word, x, y, cluster }];
  }),
);

let view = { x: SIDE / 2, y: SIDE / 2, zoom: 1 }; // Its centre, and its scale over that of the whole map.
let marked = []; // The points of a query and its answers, each with a `kind`.
let glide = null,
  isDrawPending = false;

/** A word that is too rare to have been laid out stands beside a mapped word that is like it, where most of those are. */
function pointOf(word) {
  if (points.has(word)) return points.get(word);
  const hosts = nearest(vectorOf(word), N_HOSTS, mapped).map((host) => ({
    ...points.get(host.word),
    weight: Math.exp(10 * host.score),
  }));
  const support = (host) =>
    hosts.reduce((sum, other) => sum + other.weight / (1 + distance(host, other) / (0.05 * SIDE)), 0);
  const { x, y, cluster } = hosts.reduce((best, host) => (support(host) > support(best) ? host : best));
  const angle = 2.4 * word,
    radius = 70 + (word % 7) * 25; // So that guests of one host do not coincide.
  return { word, x: x + radius * Math.cos(angle), y: y + radius * Math.sin(angle), cluster, isGuest: true };
}

const distance = (one, other) => Math.hypot(one.x - other.x, one.y - other.y);
const colourOf = (point) => `var(--cluster-${point.cluster})`;
const scaleAt = (zoom) => (zoom * 0.9 * Math.min(mapElement.clientWidth, mapElement.clientHeight)) / SIDE;

function markOnMap(asked, near) {
  const ofKind = (kind) => (word) => ({ ...pointOf(word), kind });
  marked = [...[...new Set(asked)].map(ofKind("asked")), ...near.map(ofKind("near"))];
  glideTo(marked.length ? viewOf(marked, 0.65, MAX_FITTED_ZOOM) : wholeView());
  return marked;
}

function viewOf(some, share, maxZoom) {
  const extent = (values) => [Math.min(...values), Math.max(...values)];
  const [left, right] = extent(some.map(({ x }) => x)),
    [top, bottom] = extent(some.map(({ y }) => y));
  const scale = share * Math.min(mapElement.clientWidth / (right - left), mapElement.clientHeight / (bottom - top));
  return { x: (left + right) / 2, y: (top + bottom) / 2, zoom: Math.min(scale / scaleAt(1) || 1, maxZoom) };
}

function wholeView() {
  return points.size ? viewOf([...points.values()], points.size < 100 ? 0.7 : 0.92, 2) : view;
}

function glideTo(target) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) return moveTo(target);
  glide = { from: view, target, started: performance.now() };
  requestDraw();
}

function moveTo({ x, y, zoom }) {
  const within = (value) => Math.max(-0.1 * SIDE, Math.min(value, 1.1 * SIDE));
  view = { x: within(x), y: within(y), zoom };
  glide = null;
  requestDraw();
}

function panBy(across, down) {
  moveTo({ ...view, x: view.x + across / scaleAt(view.zoom), y: view.y + down / scaleAt(view.zoom) });
}

/** What lies `across` and `down` pixels from the centre stays in its place. */
function zoomBy(factor, across = 0, down = 0) {
  const zoom = Math.max(0.5, Math.min(view.zoom * factor, MAX_ZOOM)),
    shift = 1 / scaleAt(view.zoom) - 1 / scaleAt(zoom);
  moveTo({ x: view.x + across * shift, y: view.y + down * shift, zoom });
}

// Drawing

function requestDraw() {
  if (!isDrawPending) requestAnimationFrame(draw);
  isDrawPending = true;
}

function draw() {
  isDrawPending = false;
  if (glide) advanceGlide();
  const dots = visible([...points.values()]),
    marks = visible(marked);
  const placed = placeLabels(dots, marks);
  paint(dots, marks, placed);
  document.getElementById("labels").replaceChildren(...placed.map(labelElement));
}

function advanceGlide() {
  const { from, target, started } = glide,
    time = Math.min((performance.now() - started) / GLIDE_MS, 1);
  const between = (name) => target[name] + (from[name] - target[name]) * (1 - time) ** 3;
  view = { x: between("x"), y: between("y"), zoom: between("zoom") };
  if (time < 1) requestDraw();
  else glide = null;
}

/** Those of the points that are in view, with their places in pixels. */
function visible(some) {
  const { clientWidth: width, clientHeight: height } = mapElement,
    scale = scaleAt(view.zoom);
  return some
    .filter(({ x, y }) => Math.abs(x - view.x) * scale <= width / 2 && Math.abs(y - view.y) * scale <= height / 2)
    .map((point) => ({
      ...point,
      x: (point.x - view.x) * scale + width / 2,
      y: (point.y - view.y) * scale + height / 2,
    }));
}

/** The marked words choose first, and then the others by their frequency. */
function placeLabels(dots, marks) {
  const room = new Room(mapElement.clientWidth, mapElement.clientHeight);
  room.taken.push(...marks.map(({ x, y }) => ({ left: x - 4, top: y - 4, width: 8, height: 8 })));
  const kind = marked.length ? "other" : "plain",
    gap = dots.length < 100 ? 2 : marked.length ? 14 : 7;
  const markedWords = new Set(marked.map(({ word }) => word));
  const others = dots.filter(({ word }) => !markedWords.has(word));
  const hasRoomForAll = dots.length <= 30;
  return [
    ...marks.map((point) => ({ ...point, box: room.around(point, sizeOf(point.word, point.kind)) })),
    ...others.flatMap((point) => {
      // Measuring text is slow, and most points have no room even for one letter.
      if (!hasRoomForAll && !room.isFree({ left: point.x, top: point.y - 15, width: 1, height: 10 }, gap)) return [];
      const size = sizeOf(point.word, kind);
      return { ...point, kind, box: room.above(point, size, gap) ?? (hasRoomForAll ? room.around(point, size) : null) };
    }),
  ].filter(({ box }) => box);
}

function paint(dots, marks, placed) {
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
  for (const { x, y, box, kind } of placed) {
    const end = [
      Math.max(box.left, Math.min(x, box.left + box.width)),
      Math.max(box.top, Math.min(y, box.top + box.height)),
    ];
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
  const label = Object.assign(document.createElement("span"), {
    className: point.kind,
    textContent: labels[point.word],
  });
  label.dataset.word = point.word;
  label.style.font = STYLES[point.kind].font;
  label.style.paddingInline = `${STYLES[point.kind].padding - 1}px`;
  label.style.setProperty("--colour", colourOf(point));
  for (const [name, pixels] of Object.entries(point.box)) label.style[name] = `${pixels}px`;
  return label;
}

// Mouse, fingers and keys

function listenToMap(choose) {
  const pointers = new Map();
  let pressedLabel,
    travelled = 0;
  const placeOf = (event) => {
    const { left, top } = mapElement.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const zoomAt = (factor, { x, y }) => zoomBy(factor, x - mapElement.clientWidth / 2, y - mapElement.clientHeight / 2);
  const wordAt = (place) =>
    visible([...marked, ...points.values()])
      .filter((dot) => distance(dot, place) < 12)
      .sort((one, other) => distance(one, place) - distance(other, place))[0]?.word;

  mapElement.addEventListener("pointerdown", (event) => {
    if (event.button) return;
    mapElement.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, placeOf(event));
    pressedLabel = event.target.dataset.word;
    travelled = pointers.size > 1 ? Infinity : 0;
  });
  mapElement.addEventListener("pointermove", (event) => {
    const before = pointers.get(event.pointerId),
      now = placeOf(event);
    if (!before) {
      mapElement.title = labels[event.target.dataset.word ?? wordAt(now)] ?? "";
      return;
    }
    const other = [...pointers.values()].find((place) => place !== before);
    pointers.set(event.pointerId, now);
    travelled += distance(before, now);
    if (other) zoomAt(distance(now, other) / (distance(before, other) || 1), other);
    else panBy(before.x - now.x, before.y - now.y);
  });
  mapElement.addEventListener("pointerup", (event) => {
    if (!pointers.delete(event.pointerId) || travelled > 6) return;
    const word = pressedLabel ?? wordAt(placeOf(event));
    if (word !== undefined) choose(Number(word));
  });
  mapElement.addEventListener("pointercancel", (event) => pointers.delete(event.pointerId));
  mapElement.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad comes as small steps with Ctrl.
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
      zoomAt(Math.exp(-Math.max(-200, Math.min(pixels, 200)) / 400), placeOf(event));
    },
    { passive: false },
  );

  const actions = {
    ArrowLeft: () => panBy(-80, 0),
    ArrowRight: () => panBy(80, 0),
    ArrowUp: () => panBy(0, -80),
    ArrowDown: () => panBy(0, 80),
    "+": () => zoomBy(1.5),
    "=": () => zoomBy(1.5),
    "-": () => zoomBy(1 / 1.5),
    0: () => glideTo(wholeView()),
  };
  mapElement.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key]();
  });
  for (const [id, key] of [
    ["zoom-in", "+"],
    ["zoom-out", "-"],
    ["zoom-all", "0"],
  ]) {
    document.getElementById(id).addEventListener("click", actions[key]);
  }
  new ResizeObserver(requestDraw).observe(mapElement);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", requestDraw);
}
