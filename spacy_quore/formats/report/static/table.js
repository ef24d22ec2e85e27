// The table of tuples, a page at a time.

const PAGE_ROWS = 100;
const alphabetical = new Intl.Collator("en", { numeric: true }).compare;
const ORDERS = {
  subject: (a, b) => alphabetical(a.fields[0][1], b.fields[0][1]),
  relation: (a, b) => alphabetical(a.fields[1][1], b.fields[1][1]),
  score: (a, b) => a.score - b.score,
  number: (a, b) => a.number - b.number,
};

class TableView {
  order = "number";
  direction = 1;

  constructor({ onTuple }) {
    const section = byId("tuples");
    Object.assign(this, { onTuple, body: section.querySelector("tbody") });
    this.pager = new Pager(section.querySelector(".bar"), "tuples", () => this.#draw());
    rove(this.body);
    const headings = section.querySelectorAll("th button");
    for (const button of headings) {
      button.onclick = () => {
        this.direction = button.value === this.order ? -this.direction : 1;
        this.order = button.value;
        const sort = this.direction > 0 ? "ascending" : "descending";
        for (const other of headings) set(other.parentNode, { "aria-sort": other === button ? sort : null });
        this.show(this.tuples);
      };
    }
  }

  show(tuples) {
    this.tuples = tuples.toSorted((a, b) => this.direction * ORDERS[this.order](a, b));
    this.pager.set(0, Math.ceil(tuples.length / PAGE_ROWS));
    this.#draw();
  }

  choose(tuple) {
    this.chosen = tuple;
    const place = this.tuples.indexOf(tuple);
    const page = Math.floor(place / PAGE_ROWS);
    if (tuple && page !== this.pager.page) {
      this.pager.set(page);
      this.#draw();
    }
    const row = this.body.children[place % PAGE_ROWS];
    for (const other of this.body.children) set(other, { "aria-current": other === row || null });
    row?.scrollIntoView({ block: "nearest" });
  }

  #draw() {
    const start = this.pager.page * PAGE_ROWS;
    const tuples = this.tuples.slice(start, start + PAGE_ROWS);
    this.body.replaceChildren(...tuples.map((tuple, index) => this.#row(tuple, index)));
    this.body.closest(".scroll").scrollTop = 0;
  }

  #row(tuple, index) {
    const { name, language } = tuple.passage.document;
    const [subject, ...rest] = [
      ...tuple.fields.map(([role, words]) =>
        html("span", { class: classes(role, ...tuple.kindNames), lang: language }, words)),
      ...Object.entries(tuple.kinds).map(([kind, words]) =>
        html("span", { class: classes("badge", kind) }, words)),
    ];
    const row = html(
      "tr",
      { class: "q-tuple", tabindex: index ? -1 : 0, "aria-current": tuple === this.chosen || null },
      html("td", {}, subject),
      html("td", {}, ...rest.flatMap((part) => [part, " "])),
      html("td", {}, html("span", { class: "q-score" }, tuple.score.toFixed(2))),
      html("td", { title: name }, html("bdi", {}, name)),
    );
    row.onclick = () => this.onTuple([tuple]);
    return row;
  }
}
