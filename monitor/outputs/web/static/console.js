// Draws each element with `data-chart`. Users' text never enters a chart: it goes in the HTML
// around it, as Plotly would read it as markup.
"use strict";

const charts = [...document.querySelectorAll("[data-chart]")];

function colour(name) {
  return getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();
}

// One outline for each unbroken run of windows, so that a gap stays a gap.
function band(data) {
  const x = [], y = [];
  let run = [];
  [...data.x, null].forEach((at, i) => {
    if (at !== null && data.low[i] !== null && data.high[i] !== null) return run.push(i);
    const back = [...run].reverse();
    x.push(...run.map((j) => data.x[j]), ...back.map((j) => data.x[j]), null);
    y.push(...run.map((j) => data.high[j]), ...back.map((j) => data.low[j]), null);
    run = [];
  });
  return {x, y, mode: "lines", fill: "toself", fillcolor: colour("band"), hoverinfo: "skip",
          line: {width: 1, color: colour("band")}};
}

function values(data, provisional) {
  const y = data.value.map((value, i) => (data.provisional[i] === provisional ? value : null));
  const alone = (i) => y.length <= 31 || (y[i - 1] == null && y[i + 1] == null);
  const color = colour(provisional ? "soft" : "line");
  const ends = (i) => (data.low[i] === null || data.high[i] === null
    ? "" : ` (${data.low[i].toFixed(3)} to ${data.high[i].toFixed(3)})`);
  return {
    x: data.x, y, mode: "lines+markers",
    line: {color, width: 1.75, dash: provisional ? "dot" : "solid"},
    marker: {color, size: y.map((_, i) => (alone(i) ? 5 : 0)), opacity: 1, line: {width: 0}},
    text: y.map((value, i) => (value === null ? "" : `${data.windows[i]}<br>${value.toFixed(3)}${ends(i)}`)),
    hovertemplate: "%{text}<extra></extra>",
  };
}

function layout(data) {
  const across = (y, line) => ({type: "line", xref: "paper", x0: 0, x1: 1, y0: y, y1: y, line});
  const down = {yref: "paper", y0: 0, y1: 1, layer: "below"};
  const axis = {fixedrange: true, zeroline: false, automargin: true};
  return {
    margin: {l: 8, r: 8, t: 22, b: 8}, showlegend: false, hovermode: "x", dragmode: false,
    paper_bgcolor: "rgba(0,0,0,0)", plot_bgcolor: "rgba(0,0,0,0)",
    font: {family: getComputedStyle(document.body).fontFamily, size: 11, color: colour("soft")},
    hoverlabel: {bgcolor: colour("card"), bordercolor: colour("edge"), font: {color: colour("text")}},
    xaxis: {...axis, type: "date", range: data.span, showgrid: false, nticks: 5, tickangle: 0,
            ticks: "outside", tickcolor: colour("rule"), showspikes: false},
    yaxis: {...axis, range: data.range, gridcolor: colour("rule"), nticks: 6},
    shapes: [
      ...data.incidents.map(([x0, x1]) => (
        {...down, type: "rect", x0, x1, fillcolor: colour("incident"), line: {width: 0}})),
      ...data.incidents.map(([x0, x1]) => (
        {type: "line", yref: "paper", x0, x1, y0: 0, y1: 0, line: {color: colour("red"), width: 5}})),
      across(data.parity, {color: colour("edge"), width: 1}),
      ...data.limits.map((y) => across(y, {color: colour("red"), width: 1.5, dash: "dash"})),
      ...data.releases.map((x) => (
        {...down, type: "line", x0: x, x1: x, line: {color: colour("text"), width: 1, dash: "dot"}})),
    ],
    annotations: data.releases.map((x, i) => ({
      x, y: 1, yref: "paper", yanchor: "bottom", text: `${i + 1}`, showarrow: false, width: 12,
      bgcolor: colour("text"), font: {color: colour("card"), size: 10},
    })),
  };
}

function drawAll() {
  for (const chart of charts) {
    const data = JSON.parse(chart.dataset.chart);
    chart.querySelector(".placeholder")?.remove();
    const traces = [band(data), values(data, false), values(data, true)];
    Plotly.react(chart, traces, layout(data), {displayModeBar: false, responsive: true});
  }
}

if (charts.length) {
  const script = document.createElement("script");
  script.src = new URL("plotly.js", document.currentScript.src);
  script.onload = () => {
    drawAll();
    matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawAll);
  };
  script.onerror = () => {
    for (const note of document.querySelectorAll(".placeholder")) {
      note.textContent = "The chart could not be loaded. Reload the page, or download the CSV.";
    }
  };
  document.head.append(script);
}

// A second tap while a form is on its way would record the same note twice.
document.addEventListener("submit", (event) => {
  if (event.target.method === "post") event.submitter?.setAttribute("disabled", "");
});
addEventListener("pageshow", () => {
  for (const button of document.querySelectorAll("button[disabled]")) button.disabled = false;
});
