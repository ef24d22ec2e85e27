// Labels of nodes and links. One that finds no room is hidden until it is pointed at.

const LONGEST_LABEL = 32;
const LONGEST_LINE = 14;
const CELL = 5;

/** A short last word stays, as in "lent a tapes… to". */
function shorten(text, longest = LONGEST_LABEL) {
  const characters = [...text];
  if (characters.length <= longest) return text;
  const end = text.match(/ \S{1,6}$/)?.[0] ?? "";
  return `${characters.slice(0, longest - end.length - 1).join("").trimEnd()}…${end}`;
}

/** Long words go on two lines, parted at the space nearest their middle. */
function wrap(text) {
  const away = (index) => Math.abs(index - text.length / 2);
  const [cut] = [...text.matchAll(/ /g)].map(({ index }) => index).sort((a, b) => away(a) - away(b));
  return cut && text.length > LONGEST_LINE ? [text.slice(0, cut), text.slice(cut + 1)] : [text];
}

/** One line lies on its link, and two lie on either side. */
function stack(lines) {
  const y = (index) => 17 * (index - (lines.length - 1) / 2);
  return svg("text", {}, ...lines.map((line, index) => svg("tspan", { x: 0, y: y(index) }, line)));
}

/** The parts of the drawing that are taken, as cells of a grid. */
class Room {
  taken = new Set();

  /** Takes a box around (x, y), turned by `angle`, if all of it is free. */
  claim({ x, y, width, height = 10, angle = 0 }) {
    const [cos, sin, cells] = [Math.cos(angle), Math.sin(angle), []];
    for (let along = -width / 2; along <= width / 2; along += CELL - 1) {
      for (let across = -height / 2; across <= height / 2; across += CELL - 1) {
        const column = Math.floor((x + along * cos - across * sin) / CELL);
        const cell = column * 65536 + Math.floor((y + along * sin + across * cos) / CELL);
        if (this.taken.has(cell)) return false;
        cells.push(cell);
      }
    }
    for (const cell of cells) this.taken.add(cell);
    return true;
  }
}

/** Above or below the node, first on the side that has fewer neighbours. */
function labelNode(node, room) {
  const side = [...node.neighbours].reduce((sum, { y }) => sum + Math.sign(node.y - y), 0) < 0 ? -1 : 1;
  const [[x, y], width] = [node.place, node.box.width + 6];
  const [down, right] = [side * (node.radius + 11), node.radius + width / 2 + 4];
  const offsets = [[0, down], [0, -down], [right, 0], [-right, 0]];
  const found = offsets.find(([dx, dy]) => room.claim({ x: x + dx, y: y + dy, width }));
  const [dx, dy] = found ?? offsets[0];
  set(node.label, { x: dx, y: dy });
  node.element.classList.toggle("crowded", !found);
}

/** Along the link, so that it cannot be taken for another's. `along` gives the link's points. */
function labelLink(link, along, room) {
  const [[x0, y0], [x1, y1]] = link.ends.map((end) => end.place);
  const angle = Math.atan((y1 - y0) / (x1 - x0)) || 0;
  const length = Math.hypot(x1 - x0, y1 - y0) || Infinity;
  const size = { width: link.box.width, height: link.box.height - 6, angle };
  const spots = [0.5, 0.58, 0.42, 0.66, 0.34].map(along);
  const found = size.width < length && spots.find(([x, y]) => room.claim({ x, y, ...size }));
  set(link.label, { transform: `translate(${found || spots[0]}) rotate(${(angle * 180) / Math.PI})` });
  link.element.classList.toggle("crowded", !found && !link.chosen);
}
