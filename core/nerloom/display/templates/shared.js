// What all pages share. Users' text enters a page only as text nodes and attribute values.

const byId = (id) => document.getElementById(id);
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const numeral = (count) => count.toLocaleString("en");

// As in "1 mention", "12 mentions" and "3 of 12 mentions".
const share = (shown, total, noun) =>
  `${shown < total ? `${numeral(shown)} of ` : ""}${numeral(total)} ${noun}${total === 1 ? "" : "s"}`;

function element(name, properties = {}, ...children) {
  const made = Object.assign(document.createElement(name), properties);
  made.append(...children);
  return made;
}

function coloured(made, label, colour) {
  made.dataset.label = label;
  made.style.setProperty("--colour", colour);
  return made;
}

const colourOf = (made) => made.style.getPropertyValue("--colour");

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

function chip(name, count, isPressed) {
  const parts = [element("bdi", {}, name), " ", element("small", {}, numeral(count))];
  return element("button", { type: "button", className: "chip", ariaPressed: isPressed }, ...parts);
}

// A legend's button, which calls `show` with whether its label is now to be shown.
function labelSwitch(label, colour, count, isShown, show) {
  const button = coloured(chip(label, count, isShown), label, colour);
  button.onclick = () => {
    isShown = !isShown;
    button.ariaPressed = isShown;
    show(isShown);
  };
  return button;
}
