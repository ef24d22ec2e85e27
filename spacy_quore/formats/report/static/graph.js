// The graph. Zooming spreads the nodes but keeps text its size, so more labels find room.

const LINKS_PER_NODE = 3;
const LONGEST_LABEL = 28;
const BEND = 26;

/** Edges with the same ends, words and kinds are drawn as one link. */
function linksOf(tuples, names) {
  const [nodes, links] = [new Map(), new Map()];
  const node = (id) => {
    if (!nodes.has(id)) nodes.set(id, { id, name: names[id], degree: 0 });
    nodes.get(id).degree++;
    return nodes.get(id);
  };
  for (const tuple of tuples) {
    for (const [from, words, to] of tuple.edges) {
      const ends = [node(from), node(to)];
      const key = `${from} ${to} ${tuple.kindNames} ${words}`;
      if (!links.has(key)) links.set(key, { ends, words, kinds: tuple.kindNames, tuples: [] });
      links.get(key).tuples.push(tuple);
    }
  }
  return { links: [...links.values()], nodeCount: nodes.size };
}

/** The links between the best connected nodes, as many as the cap allows. */
function strongest(links, cap) {
  for (const link of links) link.strength = link.ends[0].degree * link.ends[1].degree;
  const [nodes, kept] = [new Set(), []];
  for (const link of links.toSorted((a, b) => b.strength - a.strength)) {
    if (kept.length === cap * LINKS_PER_NODE) break;
    if (nodes.size + new Set(link.ends.filter((end) => !nodes.has(end))).size > cap) continue;
    for (const end of link.ends) nodes.add(end);
    kept.push(link);
  }
  return { links: kept, nodes: [...nodes].sort((a, b) => b.degree - a.degree) };
}

function shorten(text) {
  const characters = [...text];
  return characters.length > LONGEST_LABEL ? `${characters.slice(0, LONGEST_LABEL - 1).join("")}…` : text;
}

class GraphView {
  nodes = [];
  links = [];
  camera = { x: 0, y: 0, scaleX: 1, scaleY: 1 };

  constructor(names, { onNode, onTuple }) {
    Object.assign(this, { names, onNode, onTuple, drawing: byId("drawing") });
    [this.linkLayer, this.nodeLayer] = [svg("g"), svg("g")];
    this.scene = svg("g", {}, this.linkLayer, this.nodeLayer);
    this.drawing.append(this.scene);
    rove(this.nodeLayer);
    this.#listen();
    new ResizeObserver(() => this.fit()).observe(this.drawing);
  }

  show(tuples, chosenNode) {
    const focused = this.nodes.find((node) => node.element === document.activeElement);
    const all = linksOf(tuples, this.names);
    Object.assign(this, strongest(all.links, Number(byId("cap").value)), { tuples, chosenNode });
    for (const node of this.nodes) node.neighbours = new Set();
    const between = Map.groupBy(this.links, ({ ends }) => String(ends.map(({ id }) => id).sort()));
    for (const parallel of between.values()) {
      const [a, b] = parallel[0].ends;
      a.neighbours.add(b);
      b.neighbours.add(a);
      parallel.forEach((link, index) => {
        const offset = (index - (parallel.length - 1) / 2) * (link.ends[0] === a ? 1 : -1);
        link.bend = (a === b ? index + 1 : offset) * Math.min(BEND, (8 * BEND) / parallel.length);
      });
    }
    layOut(this.nodes, this.drawing.clientWidth / this.drawing.clientHeight);
    this.linkLayer.replaceChildren(...this.links.map((link) => this.#link(link)));
    this.nodeLayer.replaceChildren(...this.nodes.map((node, index) => this.#node(node, index)));
    for (const item of [...this.nodes, ...this.links]) item.width = item.label.getComputedTextLength();
    this.fit();
    this.#describe(all.nodeCount, all.links);
    if (focused) this.nodes.find(({ id }) => id === focused.id)?.element.focus({ preventScroll: true });
  }

  choose(tuple) {
    for (const link of this.links) {
      link.chosen = link.tuples.includes(tuple);
      link.element.classList.toggle("chosen", link.chosen);
    }
    this.#place();
  }

  fit() {
    if (!this.nodes.length) return;
    const { clientWidth: width, clientHeight: height } = this.drawing;
    const box = bounds(this.nodes);
    const across = clamp((width - 150) / box.width, 1, 300);
    const down = clamp((height - 80) / box.height, 1, 300);
    // A little stretching fills the panel.
    const [scaleX, scaleY] = [Math.min(across, down * 1.6), Math.min(down, across * 1.6)];
    const [x, y] = [(width - box.width * scaleX) / 2, (height - box.height * scaleY) / 2 - 6];
    this.camera = { x, y, scaleX, scaleY };
    this.#place();
  }

  zoom(factor, x = this.drawing.clientWidth / 2, y = this.drawing.clientHeight / 2) {
    const { camera } = this;
    factor = clamp(camera.scaleX * factor, 1, 5000) / camera.scaleX;
    camera.x = x + (camera.x - x) * factor;
    camera.y = y + (camera.y - y) * factor;
    camera.scaleX *= factor;
    camera.scaleY *= factor;
    this.#place();
  }

  pan(dx, dy) {
    set(this.scene, { transform: `translate(${(this.camera.x += dx)} ${(this.camera.y += dy)})` });
  }

  #describe(nodeCount, links) {
    const edges = (some) => some.reduce((sum, link) => sum + link.tuples.length, 0);
    const [nodes, all] = [count(nodeCount, "node"), count(edges(links), "edge")];
    byId("drawn").textContent = this.links.length < links.length
      ? `Only the best connected are drawn: ${figure(this.nodes.length)} of ${nodes} and ` +
        `${figure(edges(this.links))} of ${all}. Search or click a node to reach the rest.`
      : `${nodes} and ${all}. Drag to pan, scroll to zoom, click a node to filter.`;
  }

  #node(node, index) {
    node.radius = Math.min(4 + 1.8 * Math.sqrt(node.degree), 14);
    node.label = svg("text", { y: node.radius + 9 }, shorten(node.name));
    node.element = svg(
      "g",
      { class: "node", role: "button", tabindex: index ? -1 : 0, "aria-pressed": node.id === this.chosenNode },
      svg("title", {}, `${node.name} (${count(node.degree, "edge")})`),
      svg("circle", { r: node.radius }),
      node.label,
    );
    node.element.onclick = () => this.onNode(node.id);
    node.element.onfocus = () => this.#reveal(node);
    return node.element;
  }

  #link(link) {
    const marks = link.kinds.length ? ` [${link.kinds.join(", ")}]` : "";
    const times = link.tuples.length > 1 ? ` ×${figure(link.tuples.length)}` : "";
    const [from, to] = link.ends;
    link.path = svg("path");
    link.arrow = svg("polygon", { points: "0,0 -8,3.5 -8,-3.5" });
    link.label = svg("text", {}, shorten(link.words) + marks + times);
    const title = svg("title", {}, `${from.name} → ${link.words}${marks} → ${to.name}`);
    const attributes = { class: `link ${classes(...link.kinds)}` };
    link.element = svg("g", attributes, title, link.path, link.arrow, link.label);
    link.element.onclick = () => this.onTuple(link.tuples);
    return link.element;
  }

  #at(node) {
    return [node.x * this.camera.scaleX, node.y * this.camera.scaleY];
  }

  #reveal(node) {
    const [x, y] = this.#at(node);
    const into = (place, size) => clamp(place, 20, size - 20) - place;
    const { clientWidth: width, clientHeight: height } = this.drawing;
    this.pan(into(x + this.camera.x, width), into(y + this.camera.y, height));
  }

  /** A label that would cover one of higher rank stays hidden. */
  #place() {
    const taken = [];
    const claim = (x, y, width) => {
      const free = taken.every((box) => Math.abs(box.y - y) > 13 || Math.abs(box.x - x) > (box.width + width) / 2 + 2);
      if (free) taken.push({ x, y, width });
      return free;
    };
    for (const node of this.nodes) {
      const [x, y] = this.#at(node);
      set(node.element, { transform: `translate(${x} ${y})` });
      node.element.classList.toggle("crowded", !claim(x, y + node.radius + 9, node.width));
    }
    for (const node of this.nodes) claim(...this.#at(node), 2 * node.radius);
    const rank = (link) => (link.chosen ? 2 : Math.sign(link.kinds.length));
    for (const link of this.links.toSorted((a, b) => rank(b) - rank(a))) {
      const along = this.#curve(link);
      const spot = [0.5, 0.4, 0.6, 0.3, 0.7].map(along).find(([x, y]) => claim(x, y, link.width));
      const [x, y] = spot ?? along(0.5);
      set(link.label, { x, y });
      link.element.classList.toggle("crowded", !spot && !link.chosen);
    }
    this.pan(0, 0);
  }

  /** Draws the link, and returns the function from 0..1 to its points. */
  #curve({ ends, bend, path, arrow }) {
    const [[x0, y0], [x3, y3]] = ends.map((end) => this.#at(end));
    const [dx, dy] = [x3 - x0, y3 - y0];
    const side = bend / (Math.hypot(dx, dy) || 1);
    const bent = (share) => [x0 + dx * share - dy * side, y0 + dy * share + dx * side];
    const loop = (sign) => [x0 + sign * (bend + 10), y0 - bend - 24];
    const [[x1, y1], [x2, y2]] = ends[0] === ends[1] ? [-1, 1].map(loop) : [1 / 3, 2 / 3].map(bent);
    const angle = (Math.atan2(y3 - y2, x3 - x2) * 180) / Math.PI;
    set(path, { d: `M${x0} ${y0}C${x1} ${y1} ${x2} ${y2} ${x3} ${y3}` });
    set(arrow, { transform: `translate(${x3} ${y3}) rotate(${angle}) translate(${-ends[1].radius - 1})` });
    const mix = (t, a, b, c, d) => (1 - t) ** 3 * a + 3 * t * (1 - t) * ((1 - t) * b + t * c) + t ** 3 * d;
    return (t) => [mix(t, x0, x1, x2, x3), mix(t, y0, y1, y2, y3)];
  }

  #listen() {
    const { drawing } = this;
    const actions = {
      ArrowLeft: () => this.pan(40, 0), ArrowRight: () => this.pan(-40, 0),
      ArrowUp: () => this.pan(0, 40), ArrowDown: () => this.pan(0, -40),
      "+": () => this.zoom(1.4), "=": () => this.zoom(1.4), "-": () => this.zoom(1 / 1.4),
      0: () => this.fit(),
    };
    byId("zoom-in").onclick = actions["+"];
    byId("zoom-out").onclick = actions["-"];
    byId("fit").onclick = actions[0];
    byId("cap").onchange = () => this.show(this.tuples, this.chosenNode);
    drawing.onkeydown = (event) => {
      if (!(event.key in actions) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      actions[event.key]();
    };
    drawing.addEventListener("wheel", (event) => {
      event.preventDefault();
      const { left, top } = drawing.getBoundingClientRect();
      this.zoom(Math.exp(-clamp(event.deltaY, -150, 150) / 400), event.clientX - left, event.clientY - top);
    }, { passive: false });
    let last;
    drawing.onpointerdown = (event) => (last = event);
    drawing.onpointerup = drawing.onpointercancel = () => (last = undefined);
    drawing.onpointermove = (event) => {
      if (!last || !event.buttons || event.pointerId !== last.pointerId) return;
      const [dx, dy] = [event.clientX - last.clientX, event.clientY - last.clientY];
      // Capture keeps the end of a drag from clicking a node, so a mere tremor must not start it.
      if (!drawing.hasPointerCapture(event.pointerId) && Math.hypot(dx, dy) < 4) return;
      drawing.setPointerCapture(event.pointerId);
      this.pan(dx, dy);
      last = event;
    };
  }
}
