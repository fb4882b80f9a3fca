// Any parameter on the axis, any metric, split by target, label or parameter.

function explorerPlot(choose) {
  const experiment = choose(
    "Experiment",
    withFigures.map((each) => [each, each.name]),
  );
  let workloads = everyWorkload(experiment);
  const dimensions = splitting(experiment, workloads);
  const natural = naturalAxis(experiment, workloads);
  const axes = [...dimensions.map((each) => [each, each.name]), [null, "whole workload"]];
  const x = choose("Axis", axes, dimensions.includes(natural) ? natural : null);
  const metric = choose("Metric", metricOptions(metricsOf(experiment)), experiment.headline[0]);
  const others = x ? dimensions.filter((each) => each !== x) : [];
  const splits = [
    [null, selection.group ?? "target"],
    ...[...groupings(), ...others].map((each) => [each, each.name ?? each]),
  ];
  const by = choose("Split by", splits, targets.length === 1 ? others[0] : null);
  const split = others.includes(by) ? [by] : [];
  // All else is held still: unlike workloads are never averaged.
  for (const dimension of others) {
    const given = [x, ...split];
    if (splitting(experiment, workloads, given).includes(dimension))
      workloads = narrowed(workloads, dimension, choose, featuredWorkload(experiment));
  }
  const group = typeof by === "string" ? by : selection.group;
  let among = subjects(group);
  if (split.length && among.length > MOST_PANELS)
    among = [{ name: `All ${plural(shown.size, "target")}`, ...NEUTRAL, targets: [...shown] }];
  const plot = sweepPlot(experiment, {
    kind: "line",
    x: x ?? workloadDimension(experiment),
    y: [metric],
    log_y: choose("Scale", [
      [false, "linear"],
      [true, "logarithmic"],
    ]),
    workloads,
    split,
    subjects: among,
    base: baseline(group),
    overlay: split.length > 0,
  });
  return { ...plot, title: `${data.metrics[metric].label} by ${x?.name ?? "workload"}` };
}
