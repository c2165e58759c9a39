"use strict";
// Everything that a model or a user wrote reaches the page as a text node, never as markup.
const data = JSON.parse(document.getElementById("data").textContent);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

for (const section of document.querySelectorAll("section")) {
  document.getElementById("contents").append(element("a", { href: `#${section.id}` }, section.firstChild.textContent));
}

// Okabe and Ito's colours, which stay apart for colour-blind readers.
const COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#999999", "#b8a800"];
const views = new Map();

async function drawCharts() {
  const style = getComputedStyle(document.documentElement);
  const [ink, faint, line, accent] = ["ink", "faint", "line", "accent"].map((name) => style.getPropertyValue(`--${name}`).trim());
  const config = {
    background: null,
    font: "system-ui, sans-serif",
    view: { stroke: null },
    mark: { color: accent },
    text: { color: ink },
    range: { category: [accent, ...COLOURS.slice(1)] },
    axis: { labelColor: ink, titleColor: faint, gridColor: line, domain: false, ticks: false, labelPadding: 6, labelFontSize: 12, titleFontWeight: "normal", titleFontSize: 12 },
    legend: { orient: "bottom", labelColor: ink, labelFontSize: 12 },
  };
  for (const place of document.querySelectorAll(".chart")) {
    const chart = data.charts[place.dataset.chart];
    views.get(place)?.finalize();
    place.classList.toggle("wide", chart.encoding.x.scale?.domain?.length > 8 && chart.width !== "container");
    views.set(place, await vegaEmbed(place, structuredClone(chart), { config, actions: false, renderer: "svg" }));
  }
}

async function unpacked({ items, packed }) {
  if (items) return items;
  const text = atob(packed);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).json();
}

function meanScore(marks) {
  const scores = marks.map((mark) => mark[2]).filter((score) => score !== null);
  return scores.length ? scores.reduce((sum, score) => sum + score) / scores.length : null;
}

const SHOW = {
  "": () => true,
  split: (item) => item.means.some((mean) => mean >= 0.5) && item.means.some((mean) => mean < 0.5),
  missed: (item) => item.means.length > 0 && item.means.every((mean) => mean < 0.5),
  doubted: (item) => item.doubt >= 0.5,
  changed: (item) => item.label !== item.draft_label,
};

function lineage(item) {
  const facts = [`Item ${item.item_id}, on ${item.topic}, by ${item.generator}.`];
  if (item.anchor_of) facts.push(`An anchor from ${item.anchor_of}.`);
  if (!item.not_reworded) facts.push(`${item.paraphraser} reworded it from: ${item.draft_question}`);
  if (item.votes.length) facts.push(`Votes: ${item.votes.map(([model, vote]) => `${model} ${vote ?? "none"}`).join(", ")}.`);
  const who = item.calibration === "corrected" ? "A person" : item.adjudicator;
  if (item.label !== item.draft_label) facts.push(`${who} changed the label from ${item.draft_label}.`);
  if (item.expression) facts.push(`It comes from ${item.expression}.`);
  if (item.doubt >= 0.2) facts.push(`The answers give the label a ${Math.round(100 * item.doubt)}% chance of being wrong.`);
  if (!item.drawn) facts.push("It was not drawn into the benchmark.");
  return facts.join(" ");
}

function opened(item) {
  const mark = ([judge, status, score]) =>
    [status !== "graded" && status.replace("_", " "), score !== null && String(Math.round(100 * score)), judge && `from ${judge}`].filter(Boolean).join(" ");
  const isJudged = item.answers.some(([, , marks]) => marks.some(([judge]) => judge));
  return [
    item.image && element("img", { src: item.image, alt: "The image that the question is about" }),
    item.choices.length && element("ol", { type: "A" }, ...item.choices.map((choice) => element("li", {}, choice))),
    item.spec && element("div", { className: "reply" }, item.spec),
    item.label && element("p", {}, element("strong", {}, isJudged ? "The author's answer: " : "Label: "), item.label),
    item.document && element("p", { className: "faint" }, `From ${item.document}${item.page ? `, page ${item.page}` : ""}: “${item.quotation}”`),
    item.passage && element("blockquote", {}, item.passage),
    element("p", { className: "faint" }, lineage(item)),
    ...item.answers.map(([model, reply, marks]) =>
      element("div", { className: "answer" }, element("strong", {}, model), element("small", {}, marks.map(mark).join(", ")), element("div", { className: "reply" }, reply)),
    ),
  ].filter(Boolean);
}

function row(item) {
  const passed = item.means.filter((mean) => mean >= 0.5).length;
  const details = element("details", {}, element("summary", {}, item.question, element("small", {}, `${passed} of ${item.means.length} passed`)));
  details.addEventListener("toggle", () => details.append(...opened(item)), { once: true });
  return details;
}

async function startBrowser() {
  const items = await unpacked(data.browser);
  const [form, list, more, found] = ["filters", "list", "more", "found"].map((id) => document.getElementById(id));
  const facets = ["kind", "generator", "topic", "capability"];
  for (const item of items) item.means = item.answers.map((answer) => meanScore(answer[2])).filter((mean) => mean !== null);
  for (const name of facets) {
    const values = [...new Set(items.map((item) => item[name]))].sort();
    form.elements[name].append(...values.map((value) => new Option(value, value)));
    if (values.length < 2) form.elements[name].parentNode.style.display = "none";
  }
  const textOf = (item) => (item.text ??= [item.item_id, item.question, item.label, item.topic, ...item.choices, ...item.answers.map((answer) => answer[1])].join("\n").toLowerCase());
  let matching = [];
  const showMore = () => {
    list.append(...matching.slice(list.children.length, list.children.length + 20).map(row));
    more.hidden = list.children.length === matching.length;
  };
  const filter = () => {
    const chosen = (name) => form.elements[name].value;
    const words = chosen("words").toLowerCase().split(/\s+/).filter(Boolean);
    matching = items.filter(
      (item) => facets.every((name) => ["", item[name]].includes(chosen(name))) && SHOW[chosen("show")](item) && words.every((word) => textOf(item).includes(word)),
    );
    found.textContent = `${matching.length.toLocaleString("en")} of ${items.length.toLocaleString("en")} items`;
    list.replaceChildren();
    showMore();
  };
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  more.addEventListener("click", showMore);
  filter();
}

matchMedia("screen and (prefers-color-scheme: dark)").addEventListener("change", drawCharts);
addEventListener("beforeprint", () => document.querySelector(".warnings")?.setAttribute("open", ""));
Promise.all([drawCharts(), data.browser && startBrowser()]).then(() => (document.body.dataset.ready = "yes"));
