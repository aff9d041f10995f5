// The page is written a document at a time, so its legend and its list are made here.

const LONGEST_NAME = 110;
const articles = all("article");

// A mention may be cut into several marks. One of them counts.
const countOf = (elements) => elements.filter((each) => "counted" in each.dataset).length;

function entry(article) {
  const [title, id, text] = ["h2", ".source > *", ".text"].map((part) => article.querySelector(part)?.textContent);
  const name = title ?? (text ? `${id}: ${text}` : id);
  const shown = name.length > LONGEST_NAME ? `${name.slice(0, LONGEST_NAME).replace(/\s\S*$/, "")}…` : name;
  return element("li", {}, element("a", { href: `#${article.id}`, dir: "auto" }, shown));
}

const byLabel = grouped(all("main [data-label]"), (each) => each.dataset.label);
const total = countOf(all("mark"));
let marked = total;

function showSummary() {
  const documents = share(articles.length, articles.length, "document");
  byId("summary").textContent = `${share(marked, total, "mention")} in ${documents}`;
}

for (const label of [...byLabel.keys()].sort()) {
  const elements = byLabel.get(label);
  const count = countOf(elements);
  const show = (isShown) => {
    for (const each of elements) each.classList.toggle("off", !isShown);
    marked += isShown ? count : -count;
    showSummary();
  };
  byId("legend").append(labelSwitch(label, colourOf(elements[0]), count, true, show));
}
for (const article of articles) byId("list").append(entry(article));

byId("captions").onchange = ({ target }) => {
  document.body.classList.toggle("no-captions", !target.checked);
  byId("ids").disabled = !target.checked;
};
byId("ids").onchange = ({ target }) => document.body.classList.toggle("with-ids", target.checked);
byId("ids").parentElement.hidden = !document.querySelector("[data-ids]");
byId("options").hidden = !total;
byId("contents").open = matchMedia("(min-width: 60rem)").matches;
byId("controls").hidden = !articles.length;
if (articles.length) showSummary();
