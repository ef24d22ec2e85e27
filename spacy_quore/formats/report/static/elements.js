// Small pieces of the page. Strings become text nodes, and are never parsed as markup.

const byId = (id) => document.getElementById(id);
const count = (number, noun) => `${figure(number)} ${noun}${number === 1 ? "" : "s"}`;
const figure = (number) => number.toLocaleString("en");
const classes = (...names) => names.map((name) => `q-${name}`).join(" ");
const clamp = (value, least, most) => Math.max(least, Math.min(most, value));

function set(element, attributes) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value === null) element.removeAttribute(name);
    else element.setAttribute(name, value);
  }
  return element;
}

function maker(namespace) {
  return (tag, attributes = {}, ...children) => {
    const element = set(document.createElementNS(namespace, tag), attributes);
    element.append(...children);
    return element;
  };
}

const html = maker(document.body.namespaceURI);
const svg = maker(byId("drawing").namespaceURI);

/** Makes a list one stop for Tab. Arrow keys move within it, and Enter or Space clicks. */
function rove(list) {
  list.addEventListener("focusin", ({ target }) => {
    for (const item of list.children) item.tabIndex = item === target ? 0 : -1;
  });
  list.addEventListener("keydown", (event) => {
    const { nextElementSibling: next, previousElementSibling: previous } = event.target;
    const moves = {
      ArrowDown: next, ArrowRight: next, ArrowUp: previous, ArrowLeft: previous,
      Home: list.firstElementChild, End: list.lastElementChild,
    };
    if (event.key in moves) moves[event.key]?.focus({ preventScroll: list instanceof SVGElement });
    else if (event.key === "Enter" || event.key === " ") {
      event.target.dispatchEvent(new MouseEvent("click", { bubbles: true }));
    } else return;
    event.preventDefault();
    event.stopPropagation();
  });
}

class Pager {
  page = 0;
  pages = 1;

  constructor(bar, subject, onTurn) {
    const turn = (page) => {
      this.set(page);
      onTurn();
    };
    this.back = html("button", { "aria-label": `Previous page of ${subject}` }, "‹");
    this.next = html("button", { "aria-label": `Next page of ${subject}` }, "›");
    this.input = html("input", { type: "number", min: 1, "aria-label": `Page of ${subject}` });
    this.total = html("span");
    this.element = html("div", { class: "pager" }, this.input, this.total, this.back, this.next);
    this.back.onclick = () => turn(this.page - 1);
    this.next.onclick = () => turn(this.page + 1);
    this.input.onchange = () => turn(Math.round(this.input.value) - 1);
    bar.append(this.element);
  }

  set(page, pages = this.pages) {
    this.pages = Math.max(pages, 1);
    this.page = clamp(page, 0, this.pages - 1);
    this.input.max = this.pages;
    this.input.value = this.page + 1;
    this.total.textContent = `of ${figure(this.pages)}`;
    // Unlike `disabled`, this leaves the keyboard's focus on the button.
    set(this.back, { "aria-disabled": this.page === 0 });
    set(this.next, { "aria-disabled": this.page === this.pages - 1 });
    this.element.hidden = this.pages === 1;
  }
}
