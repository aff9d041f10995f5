// The server's mentions as elements: the same marks as in marks.html, and the rows of a table.

const [COLOURS, LINKS] = ["colours", "links"].map((id) => new Map(JSON.parse(byId(id).textContent)));
const BLOCK_CHARACTERS = 2000;

const colour = (label) => COLOURS.get(label) ?? "#ccc";
const rangesOf = (mention) => mention.fragments ?? [[mention.start, mention.end]];
const negation = (mention) => (mention.attributes?.negated === true ? "negated" : "");

function conceptsOf(mention) {
  if (mention.concepts) return mention.concepts;
  // tmVar's ids, such as p|SUB|V|600|E, have bars of their own and semicolons between them.
  const ids = mention.concept?.split(/;|^[cgmnpr]?\|/.test(mention.concept) ? ";" : "|") ?? [];
  const names = ids.length > 1 ? mention.concept_name?.split("|") : [mention.concept_name];
  return ids.map((id, index) => ({ id, name: names?.[index], score: mention.concept_score }));
}

const attributesOf = (mention) =>
  Object.entries(mention.attributes ?? {}).map(([name, value]) => (value === true ? name : `${name}=${value}`));

// Rounded down, so that a mention stays while the least score is the one that it shows.
function scoreText(score) {
  if (score == null) return "";
  const nearest = score.toFixed(2);
  return Number(nearest) > score ? (nearest - 0.01).toFixed(2) : nearest;
}

function describe(mention) {
  const concepts = conceptsOf(mention).map(({ id, name = "" }) => `${id} ${name}`.trim());
  return [`${mention.label} ${scoreText(mention.score)}`.trim(), ...concepts, ...attributesOf(mention)].join(" · ");
}

function linkedId(id) {
  const [, namespace, key] = id.match(/^(\w+):(\w+)$/) ?? [];
  const address = LINKS.get(namespace?.toUpperCase());
  return address ? element("a", { href: address + key, target: "_blank", rel: "noreferrer" }, id) : id;
}

// ---- The marked text

// Where a long text is cut into blocks: at the ends of lines, or failing that of sentences or words.
function blockEnds(characters) {
  const ends = [];
  for (let start = 0, at = BLOCK_CHARACTERS; at < characters.length; at++) {
    const [blocks, last] = [(at - start) / BLOCK_CHARACTERS, characters[at - 1]];
    const endsWord = last === " " && (blocks > 5 || (blocks > 4 && characters[at - 2] === "."));
    if (last === "\n" || endsWord || blocks > 6) {
      ends.push((start = at));
      at += BLOCK_CHARACTERS;
    }
  }
  return ends;
}

// Runs of overlapping ranges. A filter redraws only the runs that it changes.
function runsOf(mentions) {
  const ranges = mentions.flatMap((mention) => rangesOf(mention).map(([start, end]) => ({ start, end, mention })));
  const runs = [];
  for (const range of ranges.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (!(runs.at(-1)?.end > range.start)) runs.push({ start: range.start, end: 0, ranges: [], node: element("span") });
    runs.at(-1).ranges.push(range);
    runs.at(-1).end = Math.max(runs.at(-1).end, range.end);
  }
  return runs;
}

// Puts the text in the container, and gives a function that marks a set of its mentions.
function layOut(container, text, mentions) {
  // Offsets count code points, and JavaScript's strings count UTF-16 units.
  const characters = Array.from(text);
  const slice = (start, end) => characters.slice(start, end).join("");
  const [runs, breaks] = [runsOf(mentions), blockEnds(characters).reverse()];
  container.replaceChildren(element("div"));
  let position = 0;
  for (const { start, end, node } of [...runs, { start: characters.length, node: "" }]) {
    while (breaks.at(-1) <= start) {
      const at = breaks.pop();
      if (at < position) continue; // inside a mention
      container.lastChild.append(slice(position, at));
      container.append(element("div"));
      position = at;
    }
    container.lastChild.append(slice(position, start), node);
    position = end;
  }
  return (shown) => {
    for (const run of runs) redraw(run, run.ranges.filter(({ mention }) => shown.has(mention)), slice);
  };
}

// A run is cut wherever a range starts or ends, so that mentions may nest or cross.
function redraw(run, ranges, slice) {
  if (run.drawn?.length === ranges.length && ranges.every((range, index) => range === run.drawn[index])) return;
  run.drawn = ranges;
  const edges = [...new Set([run.start, run.end, ...ranges.flatMap(({ start, end }) => [start, end])])];
  const parts = edges.sort((a, b) => a - b).slice(1).map((edge, before) =>
    ranges
      .filter(({ start, end }) => start < edge && edge <= end)
      .reduceRight((inner, { mention, end }) => mark(inner, mention, end === edge), slice(edges[before], edge)),
  );
  run.node.replaceChildren(...parts);
}

function mark(content, mention, isLast) {
  const made = element("mark", { title: describe(mention), className: negation(mention) }, content);
  if (isLast) made.dataset.caption = [mention.label, ...attributesOf(mention)].join(" · ");
  return coloured(made, mention.label, colour(mention.label));
}

// ---- The table

function row(mention) {
  const concepts = conceptsOf(mention).map(({ id, name = "", score }) =>
    element("div", {}, element("bdi", {}, name), " ", element("code", {}, linkedId(id)), " ", element("small", {}, scoreText(score))),
  );
  const label = element("bdi", { className: "chip" }, mention.label);
  const offsets = rangesOf(mention).map((range) => range.join("–"));
  return element(
    "tr",
    { className: negation(mention) },
    element("td", {}, element("bdi", {}, mention.text)),
    element("td", {}, coloured(label, mention.label, colour(mention.label))),
    element("td", { className: "concept" }, ...concepts),
    element("td", { className: "attributes" }, attributesOf(mention).join(", ")),
    element("td", { className: "number offsets" }, offsets.join(", ")),
    element("td", { className: "number score" }, scoreText(mention.score)),
  );
}
