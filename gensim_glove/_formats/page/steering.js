// Moving about the map and choosing its words, with a mouse, fingers or keys.

const MAX_SLIP = 6, // A press that travels more pixels is a drag.
  PAN_STEP = 80,
  ZOOM_STEP = 1.5;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function listenToPointers(choose) {
  const pointers = new Map();
  let pressedLabel,
    travelled = 0;
  const placeOf = (event) => {
    const { left, top } = mapElement.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  };
  const wordAt = (place) => {
    const close = visible([...marked, ...points.values()]).filter((dot) => distance(dot, place) < 12);
    return cheapest(close, (dot) => distance(dot, place))?.word;
  };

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
    if (other) zoomBy(distance(now, other) / (distance(before, other) || 1), other);
    else if (travelled > MAX_SLIP) panBy(before.x - now.x, before.y - now.y);
  });
  for (const type of ["pointerup", "pointercancel"]) {
    mapElement.addEventListener(type, (event) => pointers.delete(event.pointerId));
  }
  // Otherwise Chromium takes a quick drag for a fling, and the next tap only stops it.
  mapElement.addEventListener("touchmove", (event) => event.preventDefault(), { passive: false });
  mapElement.addEventListener("click", (event) => {
    const word = event.target.dataset.word ?? pressedLabel ?? wordAt(placeOf(event));
    if (word !== undefined && travelled <= MAX_SLIP) choose(Number(word));
  });
  mapElement.addEventListener(
    "wheel",
    (event) => {
      event.preventDefault();
      // A pinch on a touchpad comes as small steps with Ctrl.
      const pixels = event.deltaY * (event.deltaMode ? 30 : event.ctrlKey ? 5 : 1);
      zoomBy(Math.exp(-clamp(pixels, -200, 200) / 400), placeOf(event));
    },
    { passive: false },
  );
}

function listenToKeys(choose) {
  const actions = {
    "+": () => zoomAtAnchor(ZOOM_STEP),
    "=": () => zoomAtAnchor(ZOOM_STEP),
    "-": () => zoomAtAnchor(1 / ZOOM_STEP),
    0: () => glideTo(wholeView()),
    Enter: () => labelled.length && choose(currentLabel().word),
  };
  for (const [key, way] of Object.entries(ARROWS)) {
    actions[key] = ({ shiftKey }) => (shiftKey ? stepToLabel(...way) : panFromAnchor(...way));
  }
  mapElement.addEventListener("keydown", (event) => {
    if (!actions[event.key] || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    actions[event.key](event);
  });
  for (const button of document.querySelectorAll("figcaption button")) {
    button.addEventListener("click", actions[button.value]);
  }
}

function zoomAtAnchor(factor) {
  view = settledView();
  zoomBy(factor, visible(anchor ? [anchor] : [])[0] ?? middleOfMap());
}

function panFromAnchor(across, down) {
  anchor = undefined;
  panBy(PAN_STEP * across, PAN_STEP * down);
}

/** Go to the nearest label that lies that way, and rather straight ahead than aside. */
function stepToLabel(across, down) {
  if (!labelled.length) return;
  const from = middleOfLabel(currentLabel());
  const ways = labelled.map((point) => {
    const { x, y } = middleOfLabel(point);
    const [right, below] = [x - from.x, y - from.y];
    return { word: point.word, ahead: right * across + below * down, aside: Math.abs(right * down + below * across) };
  });
  const next = cheapest(
    ways.filter(({ ahead }) => ahead > 0),
    ({ ahead, aside }) => ahead + 2 * aside,
  );
  if (next) anchor = pointOf(next.word);
  requestDraw();
}
