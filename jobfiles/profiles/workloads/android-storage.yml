title: Android's file access test
question: How fast can an app read and write a file?
notes: Buffers of 10 MiB in sequence and of 4 KiB at random; cold reads, and synchronous writes.
template: android-storage.fio.j2
parameters:
  rw:
    type: choice
    choices: [write, randwrite, read, randread]
    values: [write, randwrite, read, randread]
    help: The access pattern.
  size: {type: size, values: 256 MiB, min: 10485760, help: The size of the file.}
  runtime: {type: seconds, values: 10, min: 0.001, help: The longest that a random sample takes.}
scales:
  quick: {size: 40 MiB, runtime: 1}
skip:
  - {when: target.kind == "block", reason: "apps use files, and this is a raw device"}
headline: [bytes_per_s, clat_p99_ns]
charts:
  - {title: Bandwidth, kind: bar, x: rw, y: bytes_per_s}
