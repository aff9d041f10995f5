// Text only ever enters the page as text nodes and attribute values, never as HTML.

const EXAMPLE =
  "Tacrolimus caused thrombotic microangiopathy (TMA) in two children. Both recovered from the " +
  "TMA on ciclosporin, though one developed hypertension and acute renal failure.";
const HUES = [215, 12, 145, 42, 280, 180, 330, 85];

const byId = (id) => document.getElementById(id);
const hiddenLabels = new Set();
let labels = [];
let tagged = null;

function element(name, properties, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function hue(label) {
  if (!labels.includes(label)) labels.push(label);
  const index = labels.indexOf(label);
  return HUES[index % HUES.length] + 17 * Math.floor(index / HUES.length);
}

function coloured(made, label) {
  made.style.setProperty("--hue", hue(label));
  return made;
}

const rangesOf = (mention) => mention.fragments ?? [[mention.start, mention.end]];

function conceptsOf(mention) {
  if (mention.concepts) return mention.concepts;
  // tmVar's ids, such as p|SUB|V|600|E, have bars of their own and semicolons between them.
  const ids = mention.concept?.split(/;|^[cgmnpr]?\|/.test(mention.concept) ? ";" : "|") ?? [];
  const names = ids.length > 1 ? mention.concept_name?.split("|") : [mention.concept_name];
  return ids.map((id, index) => ({ id, name: names?.[index], score: mention.concept_score }));
}

const attributesOf = (mention) =>
  Object.entries(mention.attributes ?? {}).map(([name, value]) => (value === true ? name : `${name}=${value}`));

function describe(mention) {
  const concepts = conceptsOf(mention).map(({ id, name = "" }) => `${name} ${id}`.trim());
  return [mention.label, mention.score?.toFixed(2), ...concepts, ...attributesOf(mention)].filter(Boolean).join(" · ");
}

// The text, cut wherever a mention starts or ends, so that mentions may nest, cross or have gaps.
function markedText(text, mentions) {
  // Offsets count code points, and JavaScript's strings count UTF-16 units.
  const characters = Array.from(text);
  const waiting = mentions
    .flatMap((mention) => rangesOf(mention).map(([start, end]) => ({ start, end, mention })))
    .sort((a, b) => b.start - a.start || a.end - b.end);
  const edges = new Set([characters.length, ...waiting.flatMap(({ start, end }) => [start, end])]);
  const whole = new DocumentFragment();
  let position = 0;
  let open = [];
  for (const edge of [...edges].sort((a, b) => a - b)) {
    const slice = characters.slice(position, edge).join("");
    whole.append(open.length ? mark(slice, open, position, edge) : slice);
    open = open.filter(({ end }) => end > edge);
    while (waiting.at(-1)?.start === edge) open.push(waiting.pop());
    position = edge;
  }
  return whole;
}

// The innermost mention fills the slice, and each one around it draws a line below.
function mark(slice, open, from, to) {
  const outwards = open.toReversed();
  const title = open.map(({ mention }) => describe(mention)).join("\n");
  const made = coloured(element("mark", { title }, slice), outwards[0].mention.label);
  made.classList.toggle("inner", open.some(({ start, end }) => start < from || end > to));
  made.style.boxShadow = outwards
    .slice(1)
    .map(({ mention }, depth) => `0 ${2 * depth + 2}px 0 hsl(${hue(mention.label)} 60% 55%)`)
    .join();
  for (const { mention } of outwards.filter(({ end }) => end === to)) {
    const name = coloured(element("bdi", {}), mention.label);
    name.dataset.label = [mention.label, ...attributesOf(mention)].join(" · ");
    made.append(name);
  }
  return made;
}

function row(mention) {
  const concepts = conceptsOf(mention).map(({ id, name = "", score }) =>
    element("div", {}, element("bdi", {}, name), " ", element("code", {}, id), " ", element("small", {}, score?.toFixed(2) ?? "")),
  );
  const offsets = rangesOf(mention).map((range) => range.join("–"));
  return element(
    "tr",
    {},
    element("td", {}, element("bdi", {}, mention.text)),
    element("td", {}, coloured(element("bdi", { className: "chip" }, mention.label), mention.label)),
    element("td", { className: "concept" }, ...concepts),
    element("td", { className: "attributes" }, element("bdi", {}, attributesOf(mention).join(", "))),
    element("td", { className: "number" }, offsets.join(", ")),
    element("td", { className: "number" }, mention.score?.toFixed(2) ?? ""),
  );
}

function labelSwitch(label) {
  const button = element("button", { className: "chip", ariaPressed: !hiddenLabels.has(label) }, label);
  button.onclick = () => {
    if (!hiddenLabels.delete(label)) hiddenLabels.add(label);
    button.ariaPressed = !hiddenLabels.has(label);
    showMentions();
  };
  return coloured(button, label);
}

function showMentions() {
  const least = byId("least").valueAsNumber;
  const all = tagged.entities;
  const shown = all.filter(({ label, score }) => !hiddenLabels.has(label) && (score ?? 1) >= least);
  const rows = new DocumentFragment();
  for (const mention of shown) rows.append(row(mention));
  byId("marked").replaceChildren(markedText(tagged.text, shown));
  byId("mentions").replaceChildren(rows);
  byId("list").hidden = !shown.length;
  byId("list").classList.toggle("unlinked", !all.some(({ concept }) => concept));
  byId("list").classList.toggle("unqualified", !all.some(({ attributes }) => attributes));
  byId("least-shown").value = least.toFixed(2);
  const part = shown.length < all.length ? `${shown.length} of ` : "";
  byId("status").textContent = `${part}${all.length} mention${all.length === 1 ? "" : "s"}`;
}

async function ask(path, request) {
  const response = await fetch(path, request).catch(() => {
    throw new Error("the server cannot be reached.");
  });
  // A proxy in front of the server may refuse with a page of its own.
  const answer = await response.json().catch(() => ({}));
  if (!response.ok) throw new Error(answer.detail ?? `the server answered ${response.status}.`);
  return answer;
}

function showError(error) {
  byId("status").textContent = "";
  byId("error").textContent = `Error: ${error.message}`;
  byId("error").hidden = false;
}

async function tag(event) {
  event.preventDefault();
  if (byId("tag").disabled) return;
  byId("tag").disabled = byId("error").hidden = byId("result").hidden = true;
  byId("status").textContent = "Working…";
  try {
    const headers = new Headers({ "Content-Type": "application/json" });
    if (byId("token").value) headers.set("Authorization", `Bearer ${byId("token").value}`);
    const body = JSON.stringify({ texts: [byId("text").value] });
    [tagged] = (await ask("tag", { method: "POST", headers, body })).documents;
    const found = new Set(tagged.entities.map(({ label }) => label));
    byId("labels").replaceChildren(...[...found].sort().map(labelSwitch));
    showMentions();
    byId("result").hidden = false;
  } catch (error) {
    showError(error);
  } finally {
    byId("tag").disabled = false;
  }
}

byId("form").onsubmit = tag;
byId("least").oninput = showMentions;
byId("text").onkeydown = (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) tag(event);
};
// What has been typed is never replaced by the example.
byId("text").oninput = () => (byId("example").hidden = byId("text").value !== "");
byId("example").onclick = (event) => {
  byId("text").value = EXAMPLE;
  byId("example").hidden = true;
  tag(event);
};

ask("health").then((health) => {
  labels = health.labels;
  byId("model").textContent = health.model;
  byId("token").hidden = !health.needs_token;
}, showError);
