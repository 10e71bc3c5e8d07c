// The map's labels: their sizes, which the style sheet decides, and room for them, so that no two overlap.

const GAP = 2;
const labelSizes = new Map();

function sizeOf({ word, kind }) {
  const key = `${kind} ${word}`;
  if (!labelSizes.has(key)) {
    const label = element("span", { className: kind }, labels[word]);
    byId("ruler").replaceChildren(label);
    const { width, height } = label.getBoundingClientRect();
    labelSizes.set(key, { width, height });
  }
  return labelSizes.get(key);
}

/** The points that get a label, each with its `box`. The marked words choose first, then the others by frequency. */
function placeLabels(marks, others, width, height) {
  const room = new Room(width, height);
  room.taken = marks.map(({ x, y }) => ({ left: x - 4, top: y - 4, width: 8, height: 8 }));
  const placed = marks.map((point) => ({ ...point, box: room.around(point, sizeOf(point)) }));
  if (placed.some(({ box }) => !box)) return inRows(marks, width, height);

  const gap = others.length < 100 ? GAP : marks.length ? 14 : 7,
    hasRoomForAll = marks.length + others.length <= 30;
  for (const point of others) {
    // Measuring text is slow, and most points have no room even for one letter.
    if (!hasRoomForAll && !room.isFree({ left: point.x, top: point.y - 15, width: 1, height: 10 }, gap)) continue;
    const box = room.above(point, sizeOf(point), gap) ?? (hasRoomForAll && room.around(point, sizeOf(point)));
    if (box) placed.push({ ...point, box });
  }
  return placed;
}

/** Labels that do not fit beside their points are packed in rows, at the top and the bottom of the map. */
function inRows(points, width, height) {
  const widthOf = (row) => row.reduce((sum, point) => sum + sizeOf(point).width + GAP, -GAP);
  const heightOf = (rows) => rows.reduce((sum, [first]) => sum + sizeOf(first).height + GAP, -GAP);
  const rows = [];
  for (const point of points) {
    const fits = (row) => sizeOf(point).height <= sizeOf(row[0]).height && widthOf([...row, point]) <= width;
    if (rows.some(fits)) rows.find(fits).push(point);
    else if (heightOf([...rows, [point]]) <= height) rows.push([point]);
  }
  rows.sort(([one], [other]) => one.y - other.y);
  return rows.flatMap((row, at) => {
    const top = at < rows.length / 2 ? heightOf(rows.slice(0, at)) + GAP : height - heightOf(rows.slice(at));
    const margin = (width - widthOf(row)) / 2;
    return row
      .toSorted((one, other) => one.x - other.x)
      .map((point, column, sorted) => ({
        ...point,
        box: { left: margin + widthOf(sorted.slice(0, column)) + GAP, top, ...sizeOf(point) },
      }));
  });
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
        const box = { left: clamp(left, 0, this.width - width), top, width, height };
        if (!this.isFree(box, GAP)) continue;
        this.taken.push(box);
        return box;
      }
    }
    return null;
  }
}
