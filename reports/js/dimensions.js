// Which dimensions of some workloads go on the axis, split the lines, or are held still.

const valuesIn = (dimension, workloads) =>
  ascending(distinct(workloads.map((workload) => dimension.of[workload])));
const combination = (dimensions, workload) =>
  dimensions.map((dimension) => dimension.of[workload]).join();
const combinations = (dimensions, workloads) =>
  new Set(workloads.map((workload) => combination(dimensions, workload))).size;

/** The dimensions that tell these workloads apart, beyond what `given` already does. */
function splitting(experiment, workloads, given = []) {
  const chosen = [];
  for (const dimension of experiment.dimensions) {
    if (given.includes(dimension) || valuesIn(dimension, workloads).length < 2) continue;
    const before = [...given, ...chosen];
    const tells = combinations([...before, dimension], workloads) > combinations(before, workloads);
    const follows =
      ["job", "direction"].includes(dimension.name) || !experiment.varying.includes(dimension.name);
    if (tells || !follows) chosen.push(dimension);
  }
  return chosen;
}

/** Lets the reader fix a dimension. */
function narrowed(workloads, dimension, choose, preferred) {
  const options = valuesIn(dimension, workloads).map((index) => [index, dimension.texts[index]]);
  const value = choose(dimension.name, options, dimension.of[preferred]);
  return workloads.filter((workload) => dimension.of[workload] === value);
}

/** The longest numeric sweep, or else the first dimension; the workloads where they form no grid. */
function naturalAxis(experiment, workloads) {
  const varied = splitting(experiment, workloads);
  const length = (dimension) =>
    valuesIn(dimension, workloads).filter((value) => value < dimension.numbers.length).length;
  const first =
    varied.filter((each) => length(each) >= 3).sort((a, b) => length(b) - length(a))[0] ??
    varied[0];
  const grid =
    first && combinations(splitting(experiment, workloads, [first]), workloads) < workloads.length;
  return grid ? first : workloadDimension(experiment);
}

/** Null for repeats. An axis that would leave a crowd of one-point lines gives way to the workloads' names. */
function axisOf(experiment, { x, workloads }) {
  if (x === "repeat") return null;
  const axis = dimensionOf(experiment, x) ?? naturalAxis(experiment, workloads);
  const lines =
    axis.name === "Workload"
      ? 0
      : combinations(splitting(experiment, workloads, [axis]), workloads);
  return lines > MOST_LINES && lines > 0.6 * workloads.length
    ? workloadDimension(experiment)
    : axis;
}
