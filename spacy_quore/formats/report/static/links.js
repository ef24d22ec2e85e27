// Which nodes and links the graph draws.

const LINKS_PER_NODE = 3;

/**
 * The pairs of nodes that the tuples join, the best connected first. A pair has a link for each
 * direction and each set of kinds, so a claim never shares a line with a plain fact.
 */
function pairsOf(tuples, names) {
  const [nodes, links] = [new Map(), new Map()];
  const node = (id) => {
    if (!nodes.has(id)) nodes.set(id, { id, name: names[id], degree: 0 });
    nodes.get(id).degree++;
    return nodes.get(id);
  };
  for (const tuple of tuples) {
    for (const [from, words, to] of tuple.edges) {
      const ends = [node(from), node(to)];
      const key = `${from} ${to} ${tuple.kindNames}`;
      if (!links.has(key)) links.set(key, { ends, kinds: tuple.kindNames, words: [], tuples: [] });
      links.get(key).words.push(words);
      links.get(key).tuples.push(tuple);
    }
  }
  const pairKey = ({ ends: [a, b] }) => Math.min(a.id, b.id) * names.length + Math.max(a.id, b.id);
  const pairs = [...Map.groupBy(links.values(), pairKey).values()].map((links) => {
    const { ends } = links[0];
    return { ends, links, strength: ends[0].degree * ends[1].degree };
  });
  return { pairs: pairs.sort((a, b) => b.strength - a.strength), nodeCount: nodes.size };
}

/** First the pairs that bring in up to `cap` nodes, then others among those while there is room. */
function strongest(pairs, cap) {
  const [nodes, kept] = [new Set(), new Set()];
  let links = 0;
  const keep = (pair) => {
    for (const end of pair.ends) nodes.add(end);
    kept.add(pair);
    links += pair.links.length;
  };
  const newNodes = ({ ends: [a, b] }) => !nodes.has(a) + (a !== b && !nodes.has(b));
  for (const pair of pairs) if (newNodes(pair) && nodes.size + newNodes(pair) <= cap) keep(pair);
  for (const pair of pairs) {
    if (links < cap * LINKS_PER_NODE && !kept.has(pair) && !newNodes(pair)) keep(pair);
  }
  return { pairs: [...kept], nodes: [...nodes].sort((a, b) => b.degree - a.degree) };
}

function countEdges(pairs) {
  return pairs.flatMap(({ links }) => links).reduce((sum, link) => sum + link.words.length, 0);
}

/** A link's different wordings, the most frequent first, each with its number if above 1. */
function wordings(link) {
  return [...Map.groupBy(link.words, (words) => words)]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([words, { length }]) => ({ words, times: length > 1 ? ` ×${figure(length)}` : "" }));
}
