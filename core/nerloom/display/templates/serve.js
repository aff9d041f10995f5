// What the server's page does. It follows shared.js and mentions.js.

const EXAMPLE =
  "Tacrolimus caused thrombotic microangiopathy (TMA) in two children. Both recovered from the " +
  "TMA on ciclosporin, though one developed hypertension. Neither patient had renal failure.";
const ROWS_AT_A_TIME = 200;

const hiddenLabels = new Set();
let tagged = null; // the server's document for the text in the box
let shown = []; // those of its mentions that pass the filters
let markOnly = null; // marks a set of its mentions in the text
let request = null; // aborts the request that is under way

// ---- The result and its filters

function showMoreRows() {
  const rows = byId("mentions").rows;
  byId("mentions").append(...shown.slice(rows.length, rows.length + ROWS_AT_A_TIME).map(row));
  byId("more").textContent = `Show more (${numeral(shown.length - rows.length)} left)`;
  byId("more").hidden = rows.length === shown.length;
}

const showCount = () => (byId("status").textContent = share(shown.length, tagged.entities.length, "mention"));

function showMentions() {
  const least = byId("least").valueAsNumber;
  shown = tagged.entities.filter(({ label, score }) => !hiddenLabels.has(label) && (score ?? 1) >= least);
  markOnly(new Set(shown));
  byId("mentions").replaceChildren();
  showMoreRows();
  byId("list").hidden = byId("save-csv").disabled = byId("save-jsonl").disabled = !shown.length;
  byId("least-shown").value = least.toFixed(2);
  showCount();
}

function showResult() {
  const byLabel = grouped(tagged.entities, ({ label }) => label);
  const switches = [...byLabel.keys()].sort().map((label) =>
    labelSwitch(label, colour(label), byLabel.get(label).length, !hiddenLabels.has(label), (isShown) => {
      hiddenLabels[isShown ? "delete" : "add"](label);
      showMentions();
    }),
  );
  byId("labels").replaceChildren(...switches);
  byId("filters").hidden = !switches.length;
  byId("list").classList.toggle("unlinked", !tagged.entities.some((mention) => conceptsOf(mention).length));
  byId("list").classList.toggle("unqualified", !tagged.entities.some(({ attributes }) => attributes));
  markOnly = layOut(byId("marked"), tagged.text, tagged.entities);
  showMentions();
  byId("result").hidden = false;
}

function clearResult() {
  request?.abort();
  [tagged, shown, markOnly] = [null, [], null];
  byId("result").hidden = byId("error").hidden = true;
  byId("status").textContent = "";
  byId("marked").replaceChildren();
  byId("mentions").replaceChildren();
  // What has been typed is never replaced by the example.
  byId("example").hidden = byId("text").value !== "";
}

// ---- Requests

async function post(body, signal) {
  const token = byId("token").value.trim();
  if (/[^ -~]/.test(token)) {
    throw new Error("the token is wrong: it has a character that no token has, such as a curly quote.");
  }
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch("tag", { method: "POST", headers, body: JSON.stringify(body), signal }).catch(() => {
    throw new Error("the server cannot be reached.");
  });
  if (response.status === 401 && !response.redirected) {
    byId("token").hidden = false;
    byId("token").focus();
    throw new Error(token ? "the token is wrong." : "this server needs its token.");
  }
  // A proxy in front of the server may answer with a page of its own.
  if (response.ok && response.headers.get("Content-Type")?.includes(body.format ?? "json")) return response;
  const { detail } = await response.json().catch(() => ({}));
  throw new Error(detail ?? `the answer, with status ${response.status}, is not from nerloom.`);
}

// Runs one request at a time, which the user can cancel.
async function working(work) {
  request?.abort();
  const own = (request = new AbortController());
  byId("error").hidden = true;
  byId("cancel").hidden = false;
  byId("status").textContent = "Working…";
  try {
    await work(own.signal);
  } catch (error) {
    if (own.signal.aborted) return;
    byId("status").textContent = "";
    byId("error").textContent = `Error: ${error.message}`;
    byId("error").hidden = false;
  } finally {
    if (request === own) {
      if (document.activeElement === byId("cancel")) byId("tag").focus();
      byId("cancel").hidden = true;
      request = null;
    }
  }
}

function cancel() {
  if (!request) return;
  request.abort();
  byId("status").textContent = "Cancelled";
}

function tag(event) {
  event?.preventDefault();
  // A second click would only queue the same text again.
  if (request && !request.signal.aborted && !tagged) return;
  clearResult();
  working(async (signal) => {
    const response = await post({ texts: [byId("text").value] }, signal);
    const { documents } = await response.json();
    signal.throwIfAborted();
    [tagged] = documents;
    showResult();
  });
}

function download(name, blob) {
  const href = URL.createObjectURL(blob);
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// The server writes the table, so that it is the command line's, with the same guard against formulas.
function saveCsv() {
  const labels = [...new Set(shown.map(({ label }) => label))];
  const isFiltered = tagged.entities.some(({ label }) => hiddenLabels.has(label));
  const filters = { min_score: byId("least").valueAsNumber, labels: isFiltered ? labels : null };
  working(async (signal) => {
    const response = await post({ texts: [tagged.text], ...filters, format: "csv" }, signal);
    download("mentions.csv", await response.blob());
    showCount();
  });
}

function saveJsonLines() {
  const line = `${JSON.stringify({ ...tagged, entities: shown })}\n`;
  download("mentions.jsonl", new Blob([line], { type: "application/jsonl" }));
}

// ---- The text outlasts a reload and Back, in this tab alone. The token is never stored.

function remember() {
  const state = { text: byId("text").value, isTagged: tagged !== null };
  try {
    sessionStorage.removeItem(location.pathname);
    sessionStorage.setItem(location.pathname, JSON.stringify(state));
  } catch {
    // The browser's storage is full or turned off, and the page works without it.
  }
}

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(location.pathname));
  } catch {
    return null;
  }
}

byId("form").onsubmit = tag;
byId("cancel").onclick = cancel;
byId("least").oninput = showMentions;
byId("more").onclick = showMoreRows;
byId("save-csv").onclick = saveCsv;
byId("save-jsonl").onclick = saveJsonLines;
byId("text").oninput = clearResult;
window.onpagehide = document.onvisibilitychange = remember;
byId("example").onclick = () => {
  byId("text").value = EXAMPLE;
  byId("tag").focus();
  tag();
};
document.onkeydown = (event) => {
  if (event.key === "Escape") cancel();
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && byId("form").contains(event.target)) tag(event);
};

const earlier = recall();
if (earlier && !byId("text").value) {
  byId("text").value = earlier.text;
  clearResult();
  if (earlier.isTagged && byId("token").hidden) tag();
}
