// The graph. Zooming spreads the nodes but keeps text its size, so more labels find room.

const BEND = 32;
const HUBS = 6;
const WORDINGS_IN_TOOLTIP = 8;

class GraphView {
  nodes = [];
  links = [];
  camera = { x: 0, y: 0, scaleX: 1, scaleY: 1 };

  constructor(names, { onNode, onTuple }) {
    Object.assign(this, { names, onNode, onTuple, drawing: byId("drawing") });
    // Chromium would stop Tab at any SVG element that listens for focus.
    [this.linkLayer, this.nodeLayer] = [svg("g"), svg("g", { tabindex: -1 })];
    this.scene = svg("g", {}, this.linkLayer, this.nodeLayer);
    this.drawing.append(this.scene);
    rove(this.nodeLayer);
    this.#listen();
    new ResizeObserver(() => this.fit()).observe(this.drawing);
  }

  show(tuples, chosenNode) {
    const focused = this.nodes.find((node) => node.element === document.activeElement);
    const all = pairsOf(tuples, this.names);
    const { nodes, pairs } = strongest(all.pairs, Number(byId("cap").value));
    Object.assign(this, { tuples, chosenNode, nodes, links: pairs.flatMap(({ links }) => links) });
    for (const node of nodes) node.neighbours = new Set();
    for (const { ends: [a, b], links } of pairs) {
      a.neighbours.add(b);
      b.neighbours.add(a);
      links.forEach((link, index) => {
        const offset = (index - (links.length - 1) / 2) * (link.ends[0] === a ? 1 : -1);
        link.bend = (a === b ? index + 1 : offset) * Math.min(BEND, (2 * BEND) / links.length);
      });
    }
    layOut(this.nodes, this.drawing.clientWidth / this.drawing.clientHeight);
    this.linkLayer.replaceChildren(...this.links.map((link) => this.#link(link)));
    this.nodeLayer.replaceChildren(...this.nodes.map((node, index) => this.#node(node, index)));
    for (const item of [...this.nodes, ...this.links]) item.box = item.label.getBBox();
    this.#describe(all.nodeCount, countEdges(all.pairs), countEdges(pairs));
    this.fit();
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

  #describe(nodeCount, edgeCount, edgesDrawn) {
    const [nodes, edges] = [count(nodeCount, "node"), count(edgeCount, "edge")];
    byId("drawn").textContent = edgesDrawn < edgeCount
      ? `Only the best connected are drawn: ${figure(this.nodes.length)} of ${nodes} and ` +
        `${figure(edgesDrawn)} of ${edges}. Search or click a node to reach the rest.`
      : `${nodes} and ${edges}. Drag to pan, scroll to zoom, click a node to filter.`;
  }

  #node(node, index) {
    node.radius = Math.min(5 + 1.3 * Math.log2(node.degree), 14);
    node.label = svg("text", {}, shorten(node.name));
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
    const marks = link.kinds.length ? `[${link.kinds.join(", ")}]` : "";
    const all = wordings(link);
    const [from, to] = link.ends;
    link.path = svg("path");
    link.arrow = svg("polygon", { points: "0,0 -8,3.5 -8,-3.5" });
    const words = shorten(all[0].words) + (all.length > 1 ? ` +${all.length - 1}` : all[0].times);
    // Words and kinds are one label, so that the words never show alone.
    link.label = stack(marks ? [words, marks] : wrap(words));
    const lines = all.slice(0, WORDINGS_IN_TOOLTIP).map(({ words, times }) =>
      `${from.name} → ${words} → ${to.name} ${marks}${times}`);
    const title = svg("title", {}, [...lines, ...(all.length > lines.length ? ["…"] : [])].join("\n"));
    const attributes = { class: `link ${classes(...link.kinds)}` };
    link.element = svg("g", attributes, title, link.path, link.arrow, link.label);
    link.element.onclick = () => this.onTuple([...new Set(link.tuples)]);
    return link.element;
  }

  #reveal(node) {
    const [x, y] = node.place;
    const into = (place, size) => clamp(place, 20, size - 20) - place;
    const { clientWidth: width, clientHeight: height } = this.drawing;
    this.pan(into(x + this.camera.x, width), into(y + this.camera.y, height));
  }

  #place() {
    const room = new Room();
    for (const node of this.nodes) {
      const [x, y] = (node.place = [node.x * this.camera.scaleX, node.y * this.camera.scaleY]);
      set(node.element, { transform: `translate(${x} ${y})` });
    }
    // Hubs are named even where lesser nodes crowd them.
    for (const nodes of [this.nodes.slice(0, HUBS), this.nodes.slice(HUBS)]) {
      for (const { place: [x, y], radius } of nodes) room.claim({ x, y, width: radius, height: radius });
      for (const node of nodes) labelNode(node, room);
    }
    const rank = (link) => (link.chosen ? 2 : Math.sign(link.kinds.length));
    for (const link of this.links.toSorted((a, b) => rank(b) - rank(a))) {
      labelLink(link, this.#curve(link), room);
    }
    this.pan(0, 0);
  }

  /** Draws the link, and returns the function from 0..1 to its points. */
  #curve({ ends, bend, path, arrow }) {
    const [[x0, y0], [x3, y3]] = ends.map((end) => end.place);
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
