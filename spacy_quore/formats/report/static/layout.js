// Where nodes go. Distances on the page follow distances in the graph, and an edge is about 1 long.

const ROUNDS = 40;
const GAP = 1;

/** Sets each node's `x` and `y`, for a space that is `aspect` times as wide as it is high. */
function layOut(nodes, aspect) {
  const placed = new Set();
  const boxes = [];
  for (const node of nodes) {
    if (placed.has(node)) continue;
    const component = [...distancesFrom(node).keys()];
    for (const member of component) placed.add(member);
    relax(component);
    turn(component, aspect >= 1 || component.length < nodes.length / 2 ? 0 : Math.PI / 2);
    boxes.push({ component, ...bounds(component) });
  }
  pack(boxes, aspect);
}

/** Along paths of the fewest edges. An edge is longer at a node with many neighbours. */
function distancesFrom(start) {
  const half = (node) => 0.35 + 0.15 * Math.sqrt(node.neighbours.size);
  const distances = new Map([[start, 0]]);
  for (const [node, distance] of distances) {
    for (const next of node.neighbours) {
      if (!distances.has(next)) distances.set(next, distance + half(node) + half(next));
    }
  }
  return distances;
}

/** Lowers stress pair by pair, in shrinking steps. The seed is fixed, so a graph keeps its shape. */
function relax(nodes) {
  let seed = 1;
  const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
  const pairs = nodes.flatMap((a, index) => {
    const distances = distancesFrom(a);
    return nodes.slice(0, index).map((b) => ({ a, b, wanted: distances.get(b), order: random() }));
  });
  pairs.sort((first, second) => first.order - second.order);
  for (const node of nodes) Object.assign(node, { x: random(), y: random() });
  const widest = pairs.reduce((most, pair) => Math.max(most, pair.wanted), 1) ** 2;
  for (let round = 0; round < ROUNDS; round++) {
    const rate = widest * (0.02 / widest) ** (round / (ROUNDS - 1));
    for (const { a, b, wanted } of pairs) {
      const [dx, dy] = [a.x - b.x, a.y - b.y];
      const length = Math.sqrt(dx * dx + dy * dy) || 1e-6;
      const move = (Math.min(rate / (wanted * wanted), 1) * (length - wanted)) / (2 * length);
      a.x -= move * dx;
      a.y -= move * dy;
      b.x += move * dx;
      b.y += move * dy;
    }
  }
}

/** Puts the longest axis at this angle. */
function turn(nodes, angle) {
  const mean = (value) => nodes.reduce((sum, node) => sum + value(node), 0) / nodes.length;
  const [cx, cy] = [mean(({ x }) => x), mean(({ y }) => y)];
  const covariance = mean(({ x, y }) => (x - cx) * (y - cy));
  const excess = mean(({ x, y }) => (x - cx) ** 2 - (y - cy) ** 2);
  const by = angle - Math.atan2(2 * covariance, excess) / 2;
  const [cos, sin] = [Math.cos(by), Math.sin(by)];
  for (const node of nodes) {
    [node.x, node.y] = [node.x * cos - node.y * sin, node.x * sin + node.y * cos];
  }
}

function bounds(nodes) {
  const [xs, ys] = [nodes.map(({ x }) => x), nodes.map(({ y }) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  return { left, top, width: Math.max(...xs) - left, height: Math.max(...ys) - top };
}

/** Components go in rows, the tallest first. */
function pack(boxes, aspect) {
  const area = boxes.reduce((sum, box) => sum + (box.width + GAP) * (box.height + GAP / 2), 0);
  const room = Math.max(Math.sqrt(area * aspect), ...boxes.map((box) => box.width));
  let [x, y, bottom] = [0, 0, 0];
  for (const box of boxes.sort((a, b) => b.height - a.height)) {
    if (x && x + box.width > room) [x, y] = [0, bottom + GAP / 2];
    for (const node of box.component) {
      node.x += x - box.left;
      node.y += y - box.top;
    }
    x += box.width + GAP;
    bottom = Math.max(bottom, y + box.height);
  }
}
