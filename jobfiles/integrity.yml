title: Write, then verify from the device
question: Does the target give back what was written, over all of its capacity?
notes: >
  Writes everything, then reads it back past the page cache. Corruption, lost writes or fake
  capacity fails the target and gives the first bad offset. On a raw device a smaller size is
  spread over the whole device; on a filesystem it cannot show fake capacity.
heavy: true
prepare: reserve.fio.j2
warm_up: integrity-write.fio.j2
template: integrity.fio.j2
repeats: 1
parameters:
  size: {type: size, values: 0, help: How much to write; 0 is all that may be used.}
scales:
  quick: {size: 64 MiB}
headline: [io_bytes]
charts:
  - {title: Verified, kind: table, y: io_bytes}
  - {title: Speed of reading back, kind: timeline, y: bytes_per_s}
