title: Direct against buffered I/O
question: What does the page cache gain or cost, and does the CPU work or wait meanwhile?
notes: >
  One thread makes one cold pass over a file. Buffered writes include their final flush. I/O wait
  is the whole host's, on the same scale as fio's system time: a share of one core.
template: direct-vs-buffered.fio.j2
parameters:
  rw:
    type: choice
    choices: [write, randwrite, read, randread]
    values: [write, randwrite, read, randread]
    help: The access pattern.
  direct: {type: bool, values: [true, false], help: Bypass the page cache.}
  sequential_bs: {type: size, values: 256k, min: 1, help: The size of a sequential I/O.}
  random_bs: {type: size, values: 4k, min: 1, help: The size of a random I/O.}
  direct_size: {type: size, values: 512 MiB, min: 1, help: The file's size for direct I/O.}
  buffered_size: {type: size, values: 512 MiB, min: 1, help: The file's size for buffered I/O.}
  runtime: {type: seconds, values: 10, min: 0.001, help: The longest that a pass may take.}
scales:
  quick: {direct_size: 256 MiB, buffered_size: 256 MiB, runtime: 0.5}
  full: {direct_size: 100 MB, buffered_size: 1 GB, runtime: 600}
headline: [bytes_per_s, sys_percent, iowait_percent]
charts:
  - {title: Bandwidth, kind: bar, x: rw, y: bytes_per_s}
  - title: Working against waiting, direct
    kind: bar
    x: rw
    y: [sys_percent, iowait_percent]
    where: {direct: true}
  - title: Working against waiting, buffered
    kind: bar
    x: rw
    y: [sys_percent, iowait_percent]
    where: {direct: false}
