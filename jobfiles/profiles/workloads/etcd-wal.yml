title: etcd's write-ahead log
question: How long does it take to append a record and make it durable?
notes: Appends of 2,300 bytes, each followed by fdatasync.
template: etcd-wal.fio.j2
parameters:
  size: {type: size, values: 22 MiB, min: 4096, help: The most to append.}
  runtime: {type: seconds, values: 60, min: 0.001, help: The longest that a sample takes.}
scales:
  quick: {size: 4 MiB, runtime: 2}
skip:
  - {when: target.kind == "block", reason: "a log is a file, and this is a raw device"}
headline: [iops, sync_p99_ns]
charts:
  - {title: Sync latency, kind: bar, y: [sync_mean_ns, sync_p99_ns]}
  - {title: Appends a second, kind: bar, y: iops}
