title: Raspberry Pi's SD card test
question: How fast does the card write in sequence, and read and write at random?
notes: Direct I/O at depth 32, in blocks of 4 MiB in sequence and of 4 KiB at random.
template: sd-card.fio.j2
# Raspberry Pi's sequence, which writes the file in order before random writes scatter it.
keep_order: true
parameters:
  rw:
    type: choice
    choices: [write, randwrite, randread]
    values: [write, randwrite, randread]
    help: The access pattern.
  size: {type: size, values: 256 MiB, min: 4194304, help: The size of the file.}
  runtime: {type: seconds, values: 10, min: 0.001, help: The longest that a random sample takes.}
scales:
  quick: {size: 32 MiB, runtime: 1}
charts:
  - {title: Bandwidth, kind: bar, x: rw, y: bytes_per_s}
  - {title: IOPS, kind: bar, x: rw, y: iops}
