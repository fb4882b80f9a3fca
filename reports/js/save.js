// Charts saved as CSV and as images.

function download(title, extension, content) {
  const href = typeof content === "string" ? content : URL.createObjectURL(content);
  const name =
    title
      .toLowerCase()
      .replace(/[^\p{L}\p{N}]+/gu, "-")
      .replace(/^-|-$/g, "")
      .slice(0, 80) || "chart";
  element("a", { href, download: `${name}.${extension}` }).click();
}

/** Text that a spreadsheet would run as a formula gets a leading apostrophe. */
function csvCell(value) {
  if (typeof value === "number") return String(Number(value.toPrecision(12)));
  const text = /^[\t\r]|^\s*[=+\-@]/.test(value ?? "") ? `'${value}` : (value ?? "");
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveCsv(title, rows) {
  // Without the byte order mark, Excel misreads µ.
  download(
    title,
    "csv",
    new Blob(["\ufeff", ...rows.map((row) => `${row.map(csvCell).join()}\r\n`)], {
      type: "text/csv",
    }),
  );
}

/** Every series, also those that a band stands for, in base units. */
function plotRows(plot) {
  const position = (point) =>
    plot.x.categories || plot.x.title === "Percentile" ? point.label : point.x;
  const rows = (plot.saved ?? plot.panels).flatMap((panel) =>
    panel.series.flatMap((series) =>
      series.points.map((point) => [
        panel.title,
        series.name,
        position(point),
        point.value,
        point.low,
        point.high,
        plot.metric.unit,
        atCeiling(point.value, plot.metric) ? "at least" : "",
        point.basis,
        point.flags.join(" "),
      ]),
    ),
  );
  return [
    [
      "panel",
      "series",
      plot.x.title || "x",
      "value",
      "low",
      "high",
      "unit",
      "bound",
      "basis",
      "flags",
    ],
    ...rows,
  ];
}

/** The page's heading and legend are outside Plotly's figure, so the image gets its own. */
async function saveImage(title, remarks, { data: traces, layout }) {
  const listed = new Set();
  const named = traces.map((trace) =>
    trace.showlegend
      ? { ...trace, showlegend: !listed.has(trace.name) && Boolean(listed.add(trace.name)) }
      : trace,
  );
  const side = listed.size
    ? Math.min(320, most([...listed].map((name) => name.length)) * CHARACTER + 70)
    : 0;
  const { l, r, t, b } = layout.margin;
  const size = {
    width: layout.width + side + 32,
    height: Math.max(layout.height + 92, 20 * listed.size + 100),
  };
  const subtitle = remarks
    .filter(Boolean)
    .map((remark) => plotlyText(shorten(remark, Math.floor(size.width / 6))))
    .join("<br>");
  const framed = {
    ...layout,
    ...size,
    margin: { l: l + 16, r: r + side + 16, t: t + 76, b: b + 16, autoexpand: false },
    title: {
      text: plotlyText(title),
      subtitle: { text: subtitle, font: { size: 11, weight: 400 } },
      x: 16 / size.width,
      y: 1 - 26 / size.height,
      font: { size: 15, weight: 600 },
    },
    showlegend: listed.size > 0,
  };
  download(
    title,
    "png",
    await Plotly.toImage({ data: named, layout: framed }, { format: "png", scale: 2, ...size }),
  );
}
