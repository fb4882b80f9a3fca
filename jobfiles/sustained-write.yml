title: One long write, past the write cache
question: Where does the write cache run out, and how fast is the device before and after?
notes: >
  One pass of direct sequential writes. A cache needs idle time to empty, so rest the device
  first; for the same reason there is one repeat.
heavy: true
find_write_cache: true
prepare: reserve.fio.j2
template: sustained-write.fio.j2
repeats: 1
parameters:
  size: {type: size, values: 512 GiB, help: The most to write; 0 is all that may be used.}
  runtime: {type: seconds, values: 600, min: 0.001, help: The longest to write for.}
  bs: {type: size, values: 1 MiB, min: 512, help: The size of each write.}
  iodepth: {type: int, values: 8, min: 1, max: 65536, help: Writes in flight.}
scales:
  quick: {size: 256 MiB, runtime: 5}
  full: {size: 0, runtime: 2h}
headline: [bytes_per_s, io_bytes, clat_max_ns]
charts:
  - {title: Bandwidth over time, kind: timeline, y: bytes_per_s}
  - {title: Latency over time, kind: timeline, y: clat_mean_ns, log_y: true}
