// The cards of an experiment's section.

function addExperiment(parent, experiment) {
  for (const chart of experiment.charts) {
    const build = (choose) => (chart.kind === "timeline" ? timelinePlot : declaredPlot)(experiment, chart, choose);
    addCard(parent, { title: chart.title, help: chart.help, build, wide: needsWidth(experiment, chart) });
  }
  const first = experiment.charts.find((chart) => ["line", "bar"].includes(chart.kind));
  if (first && targets.length > 2 * MOST_LINES) {
    const build = (choose) => declaredPlot(experiment, first, choose);
    addCard(parent, { title: `${first.title}: every target`, build, view: "heat", wide: needsWidth(experiment, first) });
  }
  if (experiment.bins) {
    addCard(parent, { title: "Latency tail", build: (choose) => latencyPlot(experiment, choose) });
  }
  if (experiment.timelines.lines.length) {
    addCard(parent, { title: "Over time", build: (choose) => timelinePlot(experiment, null, choose) });
  }
  addCard(parent, { title: "The numbers", folded: true, build: (choose) => numbersView(experiment, choose) });
  if (experiment.jobs.length) {
    addCard(parent, { title: "The fio job", folded: true, build: (choose) => jobView(experiment, choose) });
  }
}

/** Decided from the data alone, so that cards keep their places whatever the reader selects. */
function needsWidth(experiment, chart) {
  if (chart.kind === "table") return true;
  if (chart.kind === "timeline") return chart.workloads.length * chart.y.length > 1;
  if (targets.length === 1) return false;
  const x = chart.x === "repeat" ? null : dimensionOf(experiment, chart.x) ?? naturalAxis(experiment, chart.workloads);
  const split = x?.name === "Workload" ? [] : splitting(experiment, chart.workloads, x ? [x] : []);
  return combinations(split, chart.workloads) * chart.y.length > 1;
}

/** Widens each card that would stand alone in its row. */
function fillRows(parent) {
  let waiting = null;
  for (const card of [...parent.children, null]) {
    const half = card && !card.matches(".wide, .fold");
    if (waiting && !half) waiting.classList.add("wide");
    waiting = half && !waiting ? card : null;
  }
}
