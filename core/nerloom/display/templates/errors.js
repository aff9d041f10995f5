// Shows the errors of one label, of one kind, or of both. A case counts under each label in it.

const MOST_FREQUENT = 10;
const withLabels = (node) => ({ node, labels: JSON.parse(node.dataset.labels) });
const sections = all("section").map((node) => ({
  node,
  kind: node.dataset.kind,
  cases: all(".case", node).map(withLabels),
  frequent: all("tr[data-labels]", node).map(withLabels),
}));
const colours = new Map(all("mark").map((mark) => [mark.dataset.label, colourOf(mark)]));
// null stands for all.
const chosen = { label: null, kind: null };

const having = (items, label) => items.filter(({ labels }) => label === null || labels.includes(label));
const count = ({ label, kind }) =>
  sections.reduce((sum, each) => sum + (kind === null || each.kind === kind ? having(each.cases, label).length : 0), 0);

function showOnly(items, shown) {
  const kept = new Set(shown);
  for (const item of items) item.node.hidden = !kept.has(item);
}

function choice(filter, value) {
  const button = chip(value ?? "All", 0, false);
  button.onclick = () => {
    chosen[filter] = chosen[filter] === value ? null : value;
    show();
    // The cases that were above have gone, so the reader starts from the first that is left.
    const top = document.querySelector(".scores").getBoundingClientRect().bottom;
    if (top < 0) scrollBy(0, top);
  };
  if (filter === "label" && value !== null) coloured(button, value, colours.get(value));
  byId(`${filter}s`).append(button);
  return { filter, value, button };
}

function show() {
  for (const { node, kind, cases, frequent } of sections) {
    const shown = having(cases, chosen.label);
    showOnly(cases, shown);
    showOnly(frequent, having(frequent, chosen.label).slice(0, MOST_FREQUENT));
    node.querySelector("h2").textContent = `${kind}: ${numeral(shown.length)}`;
    node.hidden = !shown.length || (chosen.kind ?? kind) !== kind;
  }
  for (const { filter, value, button } of choices) {
    button.ariaPressed = chosen[filter] === value;
    button.querySelector("small").textContent = numeral(count({ ...chosen, [filter]: value }));
  }
  byId("status").textContent = share(count(chosen), count({ label: null, kind: null }), "error");
}

const choices = [
  ...[null, ...[...colours.keys()].sort()].map((label) => choice("label", label)),
  ...[null, ...sections.map(({ kind }) => kind)].map((kind) => choice("kind", kind)),
];
show();
byId("filters").hidden = false;
