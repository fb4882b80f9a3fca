// Statistics that depend on the reader's selection. All others come computed from Python.

const ascending = (values) => values.toSorted((a, b) => a - b);
const distinct = (values) => [...new Set(values)];
const least = (values) => values.reduce((a, b) => Math.min(a, b), Infinity);
const most = (values) => values.reduce((a, b) => Math.max(a, b), -Infinity);
const sum = (values) => values.reduce((a, b) => a + b, 0);

/** Always one of the values, so that two percentiles are never averaged. */
const quantile = (sorted, share) => sorted[Math.round(share * (sorted.length - 1))];
const median = (values) => quantile(ascending(values), 0.5);

const cellsOf = (experiment, workload, subject) =>
  subject.targets.map((target) => experiment.byWorkload[workload].get(target)).filter(Boolean);

/** A target's own figure; for a group, the median target's, or the merged percentile. */
function subjectFigure(experiment, workload, subject, metric, read = cellFigure) {
  const cells = cellsOf(experiment, workload, subject);
  const figures = cells.map((cell) => read(cell, metric)).filter(Boolean);
  if (figures.length < 2) return figures[0] ?? null;
  const values = ascending(figures.map((figure) => figure.value));
  const [kind, percent] = data.metrics[metric].rank ?? [];
  const merged = kind === "clat" && read === cellFigure && mergedHistogram(cells);
  const value = merged ? percentile(merged, percent) : quantile(values, 0.5);
  return {
    value,
    low: Math.min(values[0], value),
    high: Math.max(values.at(-1), value),
    flags: distinct(figures.flatMap((figure) => figure.flags)),
    basis: `${merged ? "merged from" : "median of"} ${plural(figures.length, "target")}`,
  };
}

/** {bins: ascending [ns, count], total}, or null unless every cell has a histogram. */
function mergedHistogram(cells) {
  const packed = cells[0]?.experiment.bins;
  if (!packed || cells.some((cell) => !packed.cells[cell.index])) return null;
  const counts = new Map();
  for (const pairs of cells.map((cell) => packed.cells[cell.index])) {
    for (let at = 0, slot = 0; at < pairs.length; at += 2) {
      slot += pairs[at];
      counts.set(slot, (counts.get(slot) ?? 0) + pairs[at + 1]);
    }
  }
  const bins = ascending([...counts.keys()]).map((slot) => [packed.ns[slot], counts.get(slot)]);
  return { bins, total: sum([...counts.values()]) };
}

function percentile({ bins, total }, percent) {
  let left = (total * percent) / 100 - 1e-6;
  return bins.find(([, count]) => (left -= count) <= 0)[0];
}

/**
 * For each positive value, its distance from the median in logarithms if it is an outlier, else 0.
 * The rule is Iglewicz and Hoaglin's modified z-score above 3.5, and a gap of 10% that matters.
 */
function outlierDistances(values) {
  const logs = values.filter((value) => value > 0).map(Math.log);
  if (logs.length < 5) return values.map(() => 0);
  const middle = median(logs);
  const limit = Math.max(
    (3.5 * median(logs.map((log) => Math.abs(log - middle)))) / 0.6745,
    Math.log(1.1),
  );
  return values
    .map((value) => (value > 0 ? Math.abs(Math.log(value) - middle) : 0))
    .map((gap) => (gap > limit ? gap : 0));
}
