title: Block size of sequential reads
question: How large must a read be to reach the device's bandwidth, and what do smaller ones cost the CPU?
notes: >
  Cold, buffered reads of one file. Small blocks stop after max_reads, so compare cost per byte,
  not totals.
template: block-size.fio.j2
parameters:
  bs:
    type: size
    values: [1, 8, 64, 512, 1k, 4k, 8k, 16k, 32k, 64k, 256k, 1m]
    min: 1
    help: The size of each read.
  size: {type: size, values: 1 GiB, min: 1, help: The size of the file.}
  max_reads: {type: int, values: 1000000, min: 1, help: The most reads in a sample.}
  runtime: {type: seconds, values: 10, min: 0.001, help: The longest that a sample may take.}
scales:
  quick: {bs: [1, 512, 4k, 32k, 256k, 1m], size: 512 MiB, max_reads: 300000, runtime: 0.5}
  full: {max_reads: 10000000, runtime: 120}
headline: [bytes_per_s, cpu_ns_per_byte]
charts:
  - {title: Bandwidth, x: bs, y: bytes_per_s}
  - {title: CPU time per byte, x: bs, y: cpu_ns_per_byte, log_y: true}
