title: Queue depth of random reads
question: How much does queuing reads gain over issuing them one at a time?
notes: >
  Direct reads scattered over many files. Within a repeat every depth follows the same sequence
  of offsets, and a faster one gets further along it. psync is the synchronous baseline.
template: queue-depth.fio.j2
parameters:
  ioengine:
    type: choice
    choices: [psync, libaio, io_uring]
    values: [psync, libaio]
    help: How fio issues I/O.
  iodepth: {type: int, values: [1, 2, 4, 8, 16, 32], min: 1, max: 65536, help: Reads in flight.}
  bs: {type: size, values: 64k, min: 1, help: The size of each read.}
  files: {type: int, values: 64, min: 1, max: 1000, help: The number of files.}
  file_size: {type: size, values: 16 MiB, min: 1, help: The size of each file.}
  runtime: {type: seconds, values: 5, min: 0.001, help: The length of each sample.}
scales:
  quick: {iodepth: [1, 2, 8, 32], files: 32, file_size: 2 MiB, runtime: 0.5}
  full: {files: 256, runtime: 30}
exclude:
  - ioengine == "psync" and iodepth > 1
headline: [iops, clat_p99_ns, device_depth]
charts:
  - {title: IOPS, x: iodepth, y: iops, mark: queue_depth}
  - {title: Latency, x: iodepth, y: [clat_p50_ns, clat_p99_ns], log_y: true}
  - title: Requests in flight at the device
    help: From the kernel's counters, since fio reports the depth that it asked for.
    x: iodepth
    y: device_depth
    mark: queue_depth
