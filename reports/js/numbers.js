// Figures as tables: a chart of kind `table`, an experiment's numbers, and its job files.

const MOST_ROWS = 2000;

/** A column for each line of the plot, and a row for each panel and position. */
function plotTable(plot) {
  const lines = [...new Map(seriesOf(plot).map((series) => [series.name, series])).values()];
  const rows = plot.panels.flatMap((panel) => columns(panel).map((column) => ({ panel, column })));
  const titled = plot.panels.length > 1;
  const heading = (series) =>
    plot.overlay
      ? series.name
      : targets.length > 1
        ? [swatch(series), series.name]
        : plot.metric.label;
  const headings = [
    ...(titled ? [["Workload"]] : []),
    [plot.x.title],
    ...lines.map((series) => [heading(series), true]),
  ];
  return cappedTable(headings, rows, plot.metric.label, ({ panel, column }) =>
    element(
      "tr",
      {},
      titled && textCell(panel.title),
      textCell(column[0].point.label, column[0].point.x),
      lines.map(({ name }) =>
        figureCell(column.find(({ series }) => series.name === name)?.point, plot.metric),
      ),
    ),
  );
}

const subjectHeading = () => (targets.length > 1 ? [[selection.group ?? "Target"]] : []);

function cappedTable(headings, rows, label, makeRow) {
  const table = tableOf(headings, rows.slice(0, MOST_ROWS).map(makeRow), label || "Figures");
  if (rows.length > MOST_ROWS)
    table.append(
      element(
        "p",
        {},
        `The first ${plural(MOST_ROWS, "row")} of ${rows.length}. Filter, or save the CSV.`,
      ),
    );
  return table;
}

function numbersView(experiment, choose) {
  const every = metricsOf(experiment);
  const charted = [
    ...experiment.headline,
    ...experiment.charts.flatMap((chart) => chart.y),
    "iops",
    "bytes_per_s",
    "clat_p50_ns",
    "clat_p99_ns",
  ];
  const main = distinct(charted)
    .filter((name) => every.includes(name))
    .slice(0, 6);
  const metrics =
    choose("Metrics", [
      ["main", "Main"],
      ["all", "All"],
    ]) === "main"
      ? main
      : every;
  const [among, base] = [subjects(), baseline()];
  const rows = everyWorkload(experiment).flatMap((workload) =>
    among
      .filter((subject) => cellsOf(experiment, workload, subject).length)
      .map((subject) => ({ workload, subject })),
  );
  const figureOf = ({ workload, subject }, name) => {
    const figure = subjectFigure(experiment, workload, subject, name);
    const other =
      figure && base && !subject.isBaseline && subjectFigure(experiment, workload, base, name);
    return other
      ? { ...figure, against: formatAgainst(figure, other, data.metrics[name]) }
      : figure;
  };
  const origin = ({ workload, subject }) => {
    const cells = cellsOf(experiment, workload, subject);
    return {
      basis: cells.length > 1 ? plural(cells.length, "target") : plural(cells[0].repeats, "repeat"),
      flags: distinct(cells.flatMap((cell) => cell.flags)),
    };
  };
  const dimensions = experiment.varying.map((name) => dimensionOf(experiment, name));
  const texts = ({ workload }) =>
    dimensions.map((dimension) => dimension.texts[dimension.of[workload]]);
  const headings = [
    ...subjectHeading(),
    ...dimensions.map(({ name }) => [name]),
    ...metrics.map((name) => [data.metrics[name].label, true]),
    ["From"],
  ];
  return {
    content: cappedTable(headings, rows, `Numbers of ${experiment.name}`, (row) => {
      const { basis, flags } = origin(row);
      return subjectRow(row.subject, [
        ...texts(row).map((text, at) => textCell(text, dimensions[at].of[row.workload])),
        ...metrics.map((name, at) => figureCell(figureOf(row, name), data.metrics[name], at === 0)),
        element(
          "td",
          { className: "muted" },
          basis,
          flags.flatMap((flag) => [" ", element("span", { className: "badge warn" }, flag)]),
        ),
      ]);
    }),
    csv: () => [
      [
        selection.group ?? "target",
        ...experiment.varying,
        ...metrics.flatMap((name) => [name, `${name}_low`, `${name}_high`]),
        "flags",
      ],
      ...rows.map((row) => [
        row.subject.name,
        ...dimensions.map(
          (dimension) =>
            dimension.numbers[dimension.of[row.workload]] ??
            dimension.texts[dimension.of[row.workload]],
        ),
        ...metrics
          .map((name) => figureOf(row, name))
          .flatMap((figure) => [figure?.value, figure?.low, figure?.high]),
        origin(row).flags.join(" "),
      ]),
    ],
  };
}

function jobView(experiment, choose) {
  const jobs = experiment.jobs.map(([index, text]) => ({ ...experiment.cells[index], text }));
  const workload = chooseWorkload(
    experiment,
    ascending(distinct(jobs.map((job) => job.workload))),
    choose,
  );
  const own = jobs.filter((job) => job.workload === workload);
  const visible = own.filter((job) => shown.has(job.target));
  const options = (visible.length ? visible : own).map((job) => [
    job.target,
    targets[job.target].name,
  ]);
  const target = choose("Target", options);
  const { text } = own.find((job) => job.target === target);
  const partial =
    jobs.length < experiment.cells.length
      ? " This file holds only some jobs; the run folder has every sample’s."
      : "";
  return {
    content: element(
      "div",
      {},
      element(
        "p",
        {},
        `The job of the first repeat on ${targets[target].name}. Check the files that it names before you run it.${partial}`,
      ),
      element("pre", { tabIndex: 0 }, text),
      button("link screen-only", "Save as a .fio file", () =>
        download(experiment.name, "fio", new Blob([text])),
      ),
    ),
  };
}
