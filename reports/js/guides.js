// What a line chart draws beside its measurements: fitted lines, references and marks.

/** In many steps, since a straight line curves on logarithmic axes. */
function fitTrace(series) {
  const { fit, points, colour } = series;
  const xs = points
    .slice(1)
    .flatMap(({ x }, at) =>
      [0, 0.1, 0.25, 0.5, 0.75, 1].map((share) => points[at].x + share * (x - points[at].x)),
    );
  return {
    type: "scatter",
    mode: "lines",
    x: xs,
    y: xs.map((x) => fit.fixed + fit.slope * x),
    line: { color: colour, width: 1, dash: "dot" },
    hoverinfo: "skip",
    showlegend: false,
    opacity: opacity(series),
  };
}

const REFERENCE_DASHES = [
  ["dash", "– –"],
  ["dashdot", "– ·"],
  ["longdash", "──"],
];
const referenceLook = (index) => REFERENCE_DASHES[index % REFERENCE_DASHES.length];

function referenceTrace([name, points], index) {
  return {
    type: "scatter",
    mode: "lines",
    name: plotlyText(name),
    x: points.map(([x]) => x),
    y: points.map(([, y]) => y),
    line: { color: NEUTRAL.colour, width: 1.5, dash: referenceLook(index)[0] },
    hoverinfo: "text",
    hovertext: plotlyText(name),
  };
}

function drawMark(layout, on, mark, order, axis) {
  const refs = { xref: on.xaxis, yref: `${on.yaxis} domain` };
  // Plotly places shapes by value, but annotations by the value's logarithm.
  const at = axis.type === "log" ? Math.log10(mark.x) : mark.x;
  layout.shapes.push({
    ...refs,
    type: "line",
    x0: mark.x,
    x1: mark.x,
    y0: 0,
    y1: 1,
    layer: "below",
    line: { color: mark.colour, width: 1, dash: "dot" },
  });
  layout.annotations.push({
    ...refs,
    x: at,
    y: 0,
    yshift: 14 * order,
    yanchor: "bottom",
    xanchor: at > (axis.range[0] + axis.range[1]) / 2 ? "right" : "left",
    text: plotlyText(mark.text),
    showarrow: false,
    font: { size: 11, color: mark.colour },
  });
}
