// Plotly axes with our own ticks, so that they carry human units.

const CHARACTER = 6.8;

function baseAxis(theme) {
  return { fixedrange: true, zeroline: false, gridcolor: theme.line, linecolor: theme.line, tickangle: 0, ticklabelstandoff: 4, tickfont: { color: theme.muted } };
}

const tickText = (value, unit) => (value === 0 ? "0" : formatQuantity(value, unit === "IOPS" ? "" : unit));
const withTicks = (ticks) => ({ tickmode: "array", tickvals: ticks.map(([at]) => at), ticktext: ticks.map(([, text]) => plotlyText(text)) });

/** An axis for a quantity. A linear one starts at zero, so that differences are not inflated. */
function quantityAxis(values, { unit, log }, room, theme) {
  const positive = values.filter((value) => value > 0);
  if (log && positive.length) {
    const [low, high] = [Math.log10(least(positive)), Math.log10(most(positive))];
    const pad = Math.max(0.05 * (high - low), (0.7 - (high - low)) / 2);
    const range = [low - pad, high + pad];
    return { ...baseAxis(theme), type: "log", range, ...withTicks(logTicks(range, unit, room).map((at) => [at, tickText(at, unit)])) };
  }
  const [low, high] = [Math.min(0, least(values)), Math.max(0, most(values)) || 1];
  const step = roundStep((high - low) / room, unit);
  const ticks = [];
  for (let n = Math.ceil(low / step); n * step <= high * 1.06; n++) ticks.push([n * step, tickText(n * step, unit)]);
  return { ...baseAxis(theme), type: "linear", range: [low * 1.06, high * 1.06], ...withTicks(ticks), zeroline: true, zerolinecolor: theme.line };
}

function roundStep(rough, unit) {
  if (unit === "B") return 2 ** Math.ceil(Math.log2(rough));
  const power = 10 ** Math.floor(Math.log10(rough));
  return [1, 2, 5, 10].map((digit) => digit * power).find((step) => step >= rough);
}

function logTicks([low, high], unit, room) {
  const within = (base, digits) => {
    const ticks = [];
    for (let power = Math.floor(low / Math.log10(base)); base ** power <= 10 ** high; power++) {
      ticks.push(...digits.map((digit) => digit * base ** power).filter((at) => at >= 10 ** low && at <= 10 ** high));
    }
    return ticks;
  };
  const choices = unit === "B" ? [within(2, [1])] : [within(10, [1, 2, 3, 5, 7]), within(10, [1, 2, 5]), within(10, [1, 3]), within(10, [1])];
  const ticks = choices.find((each) => each.length <= room + 1) ?? choices.at(-1);
  return ticks.filter((_, index) => index % Math.ceil(ticks.length / (room + 1)) === 0);
}

/** An axis labelled at the measured values: every one, or as many as fit. */
function measuredAxis({ ticks, log }, extra, width, theme) {
  const scale = log ? Math.log10 : (value) => value;
  const places = [...ticks.map(([at]) => at), ...extra].map(scale);
  const pad = 0.05 * (most(places) - least(places)) || 1;
  const range = [least(places) - pad, most(places) + pad];
  const half = (text) => (((text.length * CHARACTER) / 2 + 3) / width) * (range[1] - range[0]);
  const fits = ([a, before], [b, after]) => scale(b) - scale(a) >= half(before) + half(after);
  const kept = [];
  for (const tick of ticks.slice(0, -1)) if (!kept.length || (fits(kept.at(-1), tick) && fits(tick, ticks.at(-1)))) kept.push(tick);
  if (!kept.length || fits(kept.at(-1), ticks.at(-1))) kept.push(ticks.at(-1));
  return { ...baseAxis(theme), type: log ? "log" : "linear", range, showgrid: false, showline: true, ticks: "outside", tickcolor: theme.line, ...withTicks(kept) };
}

/** Names down the side, first at the top. Positions are numbers: Plotly would guess at names. */
function nameAxis(names, width, theme) {
  const length = Math.floor(width / CHARACTER);
  const axis = withTicks(names.map((name, index) => [index, shorten(name, length)]).filter(([, name]) => name));
  return { ...baseAxis(theme), type: "linear", range: [names.length - 0.5, -0.5], showgrid: false, tickfont: { color: theme.ink }, ...axis };
}

const nameWidth = (names, width) => Math.min(most(names.map((name) => name.length + 1)) * CHARACTER, 0.42 * width);

/** Lays panels out in rows. Returns the layout and, for each panel, its axes' names and domains. */
function panelGrid(panels, { width, left, right = 14, bottom, panelHeight, across }, theme) {
  const rows = Math.ceil(panels.length / across);
  const heading = panels.some((panel) => panel.title) ? 26 : 8;
  const [gap, between] = [24, heading + 30];
  const [inner, tall] = [width - left - right, rows * panelHeight + (rows - 1) * between];
  const panelWidth = (inner - gap * (across - 1)) / across;
  const layout = {
    width,
    height: tall + heading + bottom,
    margin: { l: left, r: right, t: heading, b: bottom, autoexpand: false },
    font: { family: theme.font, size: 12, color: theme.ink },
    paper_bgcolor: theme.card,
    plot_bgcolor: theme.card,
    hovermode: "closest",
    hoverlabel: { bgcolor: theme.card, bordercolor: theme.muted, font: { color: theme.ink, family: theme.font }, align: "left" },
    dragmode: false,
    showlegend: false,
    annotations: [],
    shapes: [],
  };
  const unit = (share) => Math.min(1, Math.max(0, share));
  const slots = panels.map((panel, index) => {
    const [row, column, suffix] = [Math.floor(index / across), index % across, index ? index + 1 : ""];
    const [start, top] = [(column * (panelWidth + gap)) / inner, 1 - (row * (panelHeight + between)) / tall];
    if (panel.title) {
      const text = `<b>${plotlyText(shorten(panel.title, Math.floor((panelWidth + (across > 1 ? gap - 8 : 0)) / CHARACTER)))}</b>`;
      layout.annotations.push({ text, x: start, y: top, xref: "paper", yref: "paper", xanchor: "left", yanchor: "bottom", showarrow: false });
    }
    return {
      on: { xaxis: `x${suffix}`, yaxis: `y${suffix}` },
      setAxes(x, y) {
        layout[`xaxis${suffix}`] = { ...x, anchor: `y${suffix}`, domain: [start, unit(start + panelWidth / inner)] };
        layout[`yaxis${suffix}`] = { ...y, anchor: `x${suffix}`, domain: [unit(top - panelHeight / tall), top], showticklabels: column === 0 };
      },
    };
  });
  return { layout, slots, panelWidth };
}

/** As few rows as fit, evenly filled. */
function panelsAcross(count, width, narrowest) {
  return Math.ceil(count / Math.ceil(count / Math.max(1, Math.floor(width / narrowest))));
}

function axisTitle(layout, text, theme, upright = false) {
  const place = upright
    ? { x: 0, y: 0.5, xshift: -layout.margin.l, xanchor: "left", yanchor: "middle", textangle: -90 }
    : { x: 0.5, y: 0, yshift: -layout.margin.b, yanchor: "bottom" };
  if (text) layout.annotations.push({ text: plotlyText(text), xref: "paper", yref: "paper", showarrow: false, font: { color: theme.muted }, ...place });
}
