// Reads the data, and keeps the three views in step with the filters.

const KINDS = ["plain", "implicit", "negated", "uncertain", "attributed"];
const fold = (text) => text.normalize("NFKC").toLowerCase();

function load({ pieces, nodes }) {
  const [documents, tuples] = [[], []];
  for (const { document: name, start, language, passages } of pieces) {
    if (!start || name !== documents.at(-1)?.name) documents.push({ name, language, passages: [] });
    for (const passage of passages) {
      passage.document = documents.at(-1);
      passage.document.passages.push(passage);
      for (const tuple of passage.tuples) {
        const words = [...tuple.fields.map(([, text]) => text), ...Object.values(tuple.kinds), name];
        tuple.passage = passage;
        tuple.number = tuples.length;
        tuple.kindNames = Object.keys(tuple.kinds);
        tuple.filedUnder = tuple.kindNames.length ? tuple.kindNames : ["plain"];
        // Chinese is searched as it is typed, with no spaces between a tuple's fields.
        tuple.words = fold(words.join(language === "zh" ? "" : " "));
        tuples.push(tuple);
      }
    }
  }
  return { documents, tuples, nodes };
}

const { documents, tuples, nodes } = load(JSON.parse(byId("data").textContent));
byId("data").remove();
let chosenNode, chosenTuple, pending;

/** Of several tuples, each click chooses the next. After the last comes none. */
function onTuple(candidates) {
  chosenTuple = candidates[candidates.indexOf(chosenTuple) + 1];
  for (const view of [table, text, graph]) view.choose(chosenTuple);
}

function onNode(node) {
  chosenNode = node === chosenNode ? undefined : node;
  filter();
}

function filter() {
  clearTimeout(pending);
  const words = fold(byId("search").value).split(/\s+/);
  const least = Number(byId("score").value);
  const matches = tuples.filter((tuple) =>
    tuple.score >= least &&
    tuple.filedUnder.every((kind) => switches[kind].checked) &&
    (chosenNode === undefined || tuple.edges.some(([from, , to]) => from === chosenNode || to === chosenNode)) &&
    words.every((word) => tuple.words.includes(word)));
  const all = count(tuples.length, "tuple");
  byId("matches").textContent = matches.length < tuples.length ? `${figure(matches.length)} of ${all}` : all;
  byId("node").hidden = chosenNode === undefined;
  byId("node").textContent = `${nodes[chosenNode]} ✕`;
  set(byId("node"), { "aria-label": `Stop filtering by ${nodes[chosenNode]}` });
  table.show(matches);
  text.show(matches, matches.length < tuples.length);
  graph.show(matches, chosenNode);
  if (chosenTuple) onTuple([]);
}

function filterSoon() {
  byId("least").textContent = Number(byId("score").value).toFixed(2);
  clearTimeout(pending);
  pending = setTimeout(filter, 120);
}

function kindSwitch(kind) {
  const input = html("input", { type: "checkbox", checked: "" });
  const name = html("span", { class: classes("relation", kind) }, kind);
  const number = tuples.filter((tuple) => tuple.filedUnder.includes(kind)).length;
  byId("kinds").append(html("label", {}, input, name, html("small", {}, figure(number))));
  return [kind, input];
}

const switches = Object.fromEntries(KINDS.map(kindSwitch));
const table = new TableView({ onTuple });
const text = new TextView(documents, { onTuple });
const graph = new GraphView(nodes, { onNode, onTuple });

byId("totals").textContent = `${count(tuples.length, "tuple")} in ${count(documents.length, "document")}`;
byId("filters").oninput = filterSoon;
byId("node").onclick = () => {
  onNode(undefined);
  byId("drawing").focus();
};
byId("reset").onclick = () => {
  [byId("search").value, byId("score").value, chosenNode] = ["", 0, undefined];
  for (const input of Object.values(switches)) input.checked = true;
  filterSoon();
};
document.onkeydown = (event) => {
  if (event.target === byId("search")) return;
  if (event.key === "Escape" && chosenTuple) onTuple([]);
  else if (event.key === "Escape" && chosenNode !== undefined) onNode(undefined);
  if (event.key === "/") {
    event.preventDefault();
    byId("search").focus();
  }
};
filter();
