// The map: where its points stand, which of them are marked, and the part that is in view.

const SIDE = 9999,
  MAX_ZOOM = 80,
  MAX_FITTED_ZOOM = 5,
  GLIDE_MS = 450,
  N_HOSTS = 8;
const mapElement = byId("map");
const mapped = directed.slice(0, data.points.length / 3);
const points = new Map(
  mapped.map((word, at) => {
    const [x, y, cluster] = data.points.slice(3 * at, 3 * at + 3);
    return [word, { word, x, y, cluster }];
  }),
);

let view = { x: SIDE / 2, y: SIDE / 2, zoom: 1 }; // Its centre, and its scale over that of the whole map.
let marked = []; // The points of a query and its answers, each with a `kind`.
let anchor; // The point that the keys act on, and that stays in its place when they or the buttons zoom.
let glide = null;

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
const clamp = (value, low, high) => Math.max(low, Math.min(value, high));
const middleOfMap = () => ({ x: mapElement.clientWidth / 2, y: mapElement.clientHeight / 2 });
const settledView = () => glide?.target ?? view;
const scaleAt = (zoom) => (zoom * 0.9 * Math.min(mapElement.clientWidth, mapElement.clientHeight)) / SIDE;

function markOnMap(asked, near, earlierView) {
  const ofKind = (kind) => (word) => ({ ...pointOf(word), kind });
  marked = [...[...new Set(asked)].map(ofKind("asked")), ...near.map(ofKind("near"))];
  anchor = marked[0];
  glideTo(earlierView ?? (marked.length ? viewOf(marked, 0.65, MAX_FITTED_ZOOM) : wholeView()));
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

function advanceGlide() {
  const { from, target, started } = glide,
    time = Math.min((performance.now() - started) / GLIDE_MS, 1);
  const between = (name) => target[name] + (from[name] - target[name]) * (1 - time) ** 3;
  view = { x: between("x"), y: between("y"), zoom: between("zoom") };
  if (time < 1) requestDraw();
  else glide = null;
}

function moveTo({ x, y, zoom }) {
  const within = (value) => clamp(value, -0.1 * SIDE, 1.1 * SIDE);
  view = { x: within(x), y: within(y), zoom };
  glide = null;
  requestDraw();
}

function panBy(across, down) {
  moveTo({ ...view, x: view.x + across / scaleAt(view.zoom), y: view.y + down / scaleAt(view.zoom) });
}

/** What lies at the place, which is in pixels, stays there. */
function zoomBy(factor, { x, y }) {
  const zoom = clamp(view.zoom * factor, 0.5, MAX_ZOOM),
    shift = 1 / scaleAt(view.zoom) - 1 / scaleAt(zoom),
    middle = middleOfMap();
  moveTo({ x: view.x + (x - middle.x) * shift, y: view.y + (y - middle.y) * shift, zoom });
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
