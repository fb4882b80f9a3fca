title: Threads that read and compute
question: How should threads share the reading, and do competing readers thrash the device?
notes: >
  Each block is read directly and then hashed with SHA-512, which stands in for the study's JPEG
  encoding; nothing is written. The split between I/O and computing cannot be set, so it is
  measured. In competing, each worker reads its own part of the file; in one-reader, one thread
  feeds the workers; in queued, it keeps reads in flight too. plain reads without hashing, with
  up to twice as many readers as cores.
template: thread-contention.fio.j2
prepare: thread-contention-prepare.fio.j2
parameters:
  design:
    type: choice
    choices: [serial, competing, one-reader, queued, plain]
    values: [serial, competing, one-reader, queued, plain]
    help: How the work is shared.
  readers:
    type: int
    values: [1, 2, 4, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256]
    min: 1
    max: 1024
    help: The threads of the plain design. The other designs run only at 1.
  workers: {type: int, values: 2, min: 1, max: 1024, help: The threads that hash.}
  bs: {type: size, values: 64k, min: 512, help: The size of each read.}
  size: {type: size, values: 512 MiB, min: 1048576, help: The size of the file.}
  runtime: {type: seconds, values: 5, min: 0.001, help: The length of each sample.}
scales:
  quick: {readers: [1, 2, 4, 8, 16, 32, 64, 128], size: 64 MiB, runtime: 0.5}
  full: {size: 1 GiB, runtime: 30}
exclude:
  - readers > (2 * (host.cores or 1) if design == "plain" else 1)
skip:
  - when: size < bs * max(readers, workers)
    reason: the file has fewer blocks than there are threads
headline: [bytes_per_s, device_depth]
charts:
  - {title: Reading and hashing, kind: bar, x: design, y: bytes_per_s, where: {readers: 1}}
  - {title: Plain readers, x: readers, y: bytes_per_s, where: {design: plain}}
  - {title: Energy per GiB, kind: bar, x: design, y: energy_j_per_gib, where: {readers: 1}}
findings:
  - title: The speed-up of each design
    analysis: ratio
    metric: bytes_per_s
    of: {design: [competing, one-reader, queued]}
    against: {design: serial}
    says: Against one thread that reads and hashes by turns, the speed is
    advice:
      higher: Threads pay with {cases}.
      lower: One thread beats {cases}.
    published: &study
      figure: One reader and queued reads gave 1.52× to 1.56× on two cores; competing readers gave nothing.
      source: Karthik Krishnan and Jun De Vega, "Power Analysis of Disk I/O Methodologies"
      hardware: a 5,400 RPM SATA laptop disk and a 2 GHz Core Duo, under Windows XP
  - title: The share of I/O
    analysis: ratio
    metric: time_per_io_ns
    where: {readers: 1}
    of: {design: plain}
    against: {design: serial}
    show: share
    says: Of the serial design's time for a block, reading takes
    published: {<<: *study, figure: I/O took 41% of the time and encoding 59%.}
  - title: Whether competing readers thrash
    analysis: ratio
    metric: bytes_per_s
    where: {design: plain}
    against: {readers: 1}
    says: Against one plain reader, the total bandwidth is
    advice:
      lower: The device thrashes at {cases}; let one thread do the reading.
      higher: It does not thrash at {cases}.
      same: It neither thrashes nor gains at {cases}.
    published: {<<: *study, figure: Two readers lost to seeks all that the second core gained.}
  - title: The energy of each design
    analysis: ratio
    metric: energy_j_per_gib
    of: {design: [competing, one-reader, queued]}
    against: {design: serial}
    says: Against the serial design, the energy per GiB is
    advice: {lower: "Energy is saved by {cases}."}
    published: {<<: *study, figure: Queued reads took the least energy.}
