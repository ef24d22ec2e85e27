// The documents, a page at a time, with the tuples that pass the filters highlighted.

const PAGE_CHARACTERS = 12000;
const HEADING_CHARACTERS = 100;

class TextView {
  pages = [[]];

  constructor(documents, { onTuple }) {
    const section = byId("text");
    Object.assign(this, { onTuple, body: section.querySelector(".scroll") });
    let length = 0;
    for (const { passages } of documents) {
      length += HEADING_CHARACTERS;
      for (const passage of passages) {
        if (length > PAGE_CHARACTERS) {
          this.pages.push([]);
          length = 0;
        }
        passage.page = this.pages.length - 1;
        this.pages.at(-1).push(passage);
        for (const [text] of passage.runs) length += text.length;
      }
    }
    this.pager = new Pager(section.querySelector(".bar"), "text", () => {
      this.#draw();
      this.body.scrollTop = 0;
    });
    this.pager.set(0, this.pages.length);
  }

  /** With `follow`, goes to the first of the tuples. */
  show(tuples, follow) {
    this.shown = new Set(tuples);
    this.#draw(follow ? tuples[0] : undefined);
  }

  choose(tuple) {
    this.chosen = tuple;
    this.#draw(tuple);
  }

  #draw(target) {
    if (target) this.pager.set(target.passage.page);
    const page = Map.groupBy(this.pages[this.pager.page], (passage) => passage.document);
    const elements = new Map();
    const blocks = [...page].flatMap(([{ name, language, passages }, some]) => {
      for (const passage of some) elements.set(passage, this.#passage(passage));
      const continued = some[0] === passages[0] ? "" : " (continued)";
      return [
        html("h3", { class: "q-document" }, html("bdi", {}, name), continued),
        html("div", { class: "q-text", lang: language, dir: "auto" }, ...some.map((p) => elements.get(p))),
      ];
    });
    this.body.replaceChildren(...blocks);
    if (target) this.#reveal(elements.get(target.passage));
  }

  #reveal({ offsetTop, offsetHeight }) {
    const { scrollTop, clientHeight } = this.body;
    if (offsetTop < scrollTop || offsetTop + offsetHeight > scrollTop + clientHeight) {
      this.body.scrollTop = offsetTop - clientHeight / 3;
    }
  }

  /** The chosen tuple's sentence shows that tuple alone. */
  #passage(passage) {
    const alone = this.chosen?.passage === passage;
    const runs = passage.runs.map(([text, all]) => {
      const marks = all
        .map(([number, role]) => ({ tuple: passage.tuples[number], role }))
        .filter(({ tuple }) => this.shown.has(tuple));
      if (!marks.length) return text;
      const mark = alone ? marks.find(({ tuple }) => tuple === this.chosen) : marks[0];
      const element = mark
        ? html("mark", { class: classes(mark.role, ...mark.tuple.kindNames) }, text)
        : html("span", {}, text);
      if (mark) element.title = [mark.role, ...Object.values(mark.tuple.kinds)].join(", ");
      element.onclick = () => {
        if (getSelection().isCollapsed) this.onTuple([...new Set(marks.map(({ tuple }) => tuple))]);
      };
      return element;
    });
    return html("span", { class: alone ? "chosen" : null }, ...runs);
  }
}
