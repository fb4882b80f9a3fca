// Draws TRENDS, a few charts at a time.

const BATCH = 6;
// None is a colour that marks changes. With more lines, steady ones are grey.
const COLOURS = ["#0072b2", "#cc79a7", "#e69f00", "#56b4e9", "#8a6fd1", "#8c7a5b"];
const [WORSE, BETTER, STEADY] = ["#d55e00", "#009e73", "rgba(135, 145, 160, 0.35)"];

const byId = (id) => document.getElementById(id);
// Plotly reads tags, entities and %{...} in text.
const plain = (text) => text.replace(/[&<>%]/g, (c) => `&#${c.charCodeAt(0)};`);
const stands = (line) => line.changes.some((change) => change.worse && change.standing);
const TIMES = TRENDS.times;
let most = BATCH;

function add(parent, tag, className, text = "") {
  return parent.appendChild(
    Object.assign(document.createElement(tag), { className, textContent: text }),
  );
}

function traces(chart, lines) {
  const several = new Set(lines.map((line) => line.target)).size > 1;
  const crowded = lines.length > COLOURS.length;
  const standing = lines.filter(stands);
  const named = crowded ? (standing.length > COLOURS.length ? [] : standing) : lines;
  const drawn = [];
  const marks = [];
  for (const line of lines) {
    const name = plain(several ? `${line.host} ${line.target}` : line.host);
    const place = named.indexOf(line);
    const color = COLOURS[place] ?? (stands(line) ? WORSE : STEADY);
    const alone = (_, n) => line.values[n - 1] == null && line.values[n + 1] == null;
    const dotted = line.values.length < 40 && !crowded;
    const single = !dotted && line.values.some((value, n) => value !== null && alone(value, n));
    // On the line itself, since its point wins the pointer over the triangle on top of it.
    const text = line.values.map(() => "");
    for (const change of line.changes) {
      text[change.at - line.first] += change.text.map((part) => `<br>${plain(part)}`).join("");
    }
    const figure = `%{x|%Y-%m-%d %H:%M}: %{y:,} ${plain(chart.unit)}`;
    drawn[color === STEADY ? "unshift" : "push"]({
      x: TIMES.slice(line.first, line.first + line.values.length),
      y: line.values,
      name,
      mode: dotted || single ? "lines+markers" : "lines",
      line: { color, width: place < 0 ? 1 : 1.6 },
      marker: { size: single ? line.values.map((v, n) => 4 * alone(v, n)) : 4, line: { width: 0 } },
      showlegend: place >= 0,
      customdata: text,
      hovertemplate: `${name}<br>${figure}%{customdata}<extra></extra>`,
    });
    marks.push(...line.changes.map((change) => ({ ...change, line })));
  }
  const falls = (mark) => mark.worse === (chart.better === "higher");
  drawn.push({
    x: marks.map((mark) => TIMES[mark.at]),
    y: marks.map((mark) => mark.line.values[mark.at - mark.line.first]),
    mode: "markers",
    marker: {
      size: 13,
      color: marks.map((mark) => (mark.worse ? WORSE : BETTER)),
      symbol: marks.map((m) => `triangle-${falls(m) ? "down" : "up"}${m.standing ? "" : "-open"}`),
      line: { width: 1.5, color: marks.map((mark) => (mark.worse ? WORSE : BETTER)) },
    },
    showlegend: false,
    hoverinfo: "skip",
  });
  return drawn;
}

function draw(card, chart, lines) {
  const title = add(card, "h3", "", `${chart.title} `);
  if (lines.some(stands)) add(title, "span", "badge regressed", "regressed");
  if (chart.last < TIMES.length - 1) {
    add(title, "span", "badge", `last measured ${TIMES[chart.last].slice(0, 10)}`);
  }
  const about = add(card, "small", "", chart.about);
  const style = getComputedStyle(about);
  const axis = { gridcolor: getComputedStyle(card).borderColor, zeroline: false, automargin: true };
  const figures = lines.flatMap((line) => line.values).filter((value) => value !== null);
  const extreme = (pick) => figures.reduce((a, b) => pick(a, b));
  const spread = extreme(Math.max) / extreme(Math.min);
  // Or a fast device would flatten the lines of the slow ones.
  const scale = spread > 10 && { type: "log", dtick: "D2" };
  // Around a single moment, Plotly would count milliseconds.
  const moments = new Set(lines.flatMap((line) => line.values.map((_, n) => TIMES[line.first + n])));
  const lone = moments.size === 1 && { tickvals: [...moments], tickformat: "%Y-%m-%d %H:%M" };
  const layout = {
    margin: { l: 10, r: 10, t: 10, b: 10 },
    font: { family: style.fontFamily, color: style.color, size: 12 },
    paper_bgcolor: "rgba(0,0,0,0)",
    plot_bgcolor: "rgba(0,0,0,0)",
    hovermode: "closest",
    hoverlabel: { align: "left", font: { family: style.fontFamily } },
    showlegend: true,
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom" },
    xaxis: { ...axis, ...lone, type: "date" },
    yaxis: {
      ...axis,
      ...scale,
      tickformat: ",",
      title: { text: `${chart.unit}, ${chart.better} is better`, standoff: 12 },
    },
  };
  const plot = add(card, "div", "plot");
  // A year of a fleet is slow to draw, so each chart waits until it is in view.
  const watcher = new IntersectionObserver((seen) => {
    if (!seen.some((entry) => entry.isIntersecting)) return;
    watcher.disconnect();
    Plotly.newPlot(plot, traces(chart, lines), layout, { responsive: true, displayModeBar: false });
  });
  watcher.observe(plot);
}

function show(from = 0) {
  const [host, wanted] = [byId("host").value, byId("words").value.toLowerCase().split(/\s+/)];
  const matching = TRENDS.charts
    .filter((chart) => wanted.every((word) => chart.title.toLowerCase().includes(word)))
    .map((chart) => [chart, chart.lines.filter((line) => !host || line.host === host)])
    .filter(([, lines]) => lines.some((line) => !byId("changed").checked || line.changes.length));
  if (!from) {
    document.querySelectorAll(".plot").forEach((plot) => Plotly.purge(plot));
    byId("charts").replaceChildren();
  }
  most = from + BATCH;
  for (const [chart, lines] of matching.slice(from, most)) {
    draw(add(byId("charts"), "div", "card"), chart, lines);
  }
  const count = Math.min(most, matching.length);
  byId("shown").textContent = `Showing ${count} of ${TRENDS.charts.length} charts`;
  byId("more").hidden = count === matching.length;
}

const hosts = new Set(TRENDS.charts.flatMap((chart) => chart.lines.map((line) => line.host)));
for (const host of [...hosts].sort(new Intl.Collator("en", { numeric: true }).compare)) {
  byId("host").add(new Option(host, host));
}
for (const id of ["host", "words", "changed"]) byId(id).addEventListener("input", () => show());
byId("more").addEventListener("click", () => show(most));
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => show());
show();
