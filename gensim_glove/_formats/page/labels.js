// Finding room on the map for labels, so that no two overlap.

const FONT = "system-ui, sans-serif",
  MAX_LABEL_WIDTH = 200;
const STYLES = {
  asked: { font: `700 16px/26px ${FONT}`, height: 26, padding: 8 },
  near: { font: `600 13px/21px ${FONT}`, height: 21, padding: 6 },
  plain: { font: `13px/17px ${FONT}`, height: 17, padding: 3 },
  other: { font: `12px/16px ${FONT}`, height: 16, padding: 3 },
};
const ruler = document.createElement("canvas").getContext("2d");
const widths = new Map();

function sizeOf(word, kind) {
  const { font, height, padding } = STYLES[kind],
    key = `${kind} ${word}`;
  if (!widths.has(key)) {
    ruler.font = font;
    widths.set(key, Math.min(Math.ceil(ruler.measureText(labels[word]).width) + 2 * padding, MAX_LABEL_WIDTH));
  }
  return { width: widths.get(key), height };
}

/** A rectangle that hands out boxes, first come, first served. */
class Room {
  constructor(width, height) {
    Object.assign(this, { width, height, taken: [] });
  }

  isFree({ left, top, width, height }, gap) {
    if (left < 0 || top < 0 || left + width > this.width || top + height > this.height) return false;
    return !this.taken.some(
      (box) =>
        left < box.left + box.width + gap &&
        box.left < left + width + gap &&
        top < box.top + box.height + gap &&
        box.top < top + height + gap,
    );
  }

  /** The box just above a point, if it is free. */
  above({ x, y }, { width, height }, gap) {
    const box = { left: x - width / 2, top: y - height - 3, width, height };
    if (!this.isFree(box, gap)) return null;
    this.taken.push(box);
    return box;
  }

  /** The nearest free box around a point, however far away. */
  around({ x, y }, { width, height }) {
    for (let radius = 9; radius < Math.max(this.width, this.height); radius += 10) {
      for (let turn = 0; turn < 24; turn++) {
        const across = Math.sin((turn * Math.PI) / 12),
          down = -Math.cos((turn * Math.PI) / 12);
        const left = x + across * (radius + width / 2) - width / 2,
          top = y + down * (radius + height / 2) - height / 2;
        const box = { left, top, width, height };
        if (!this.isFree(box, 2)) continue;
        this.taken.push(box);
        return box;
      }
    }
    return null;
  }
}
