title: SD Video Speed Class V10
version: 1
source: The SD Association's limit, from secondary sources, on plain sequential writes.
notes: The reader must be faster than the limit, too.
experiments:
  - experiment: workloads/sd-card.yml
    set: {rw: write, size: 1 GiB}
    scales: {quick: {size: 32 MiB}}
limits:
  - {name: Sequential write, where: {rw: write}, require: bytes_per_s >= 10 MB/s}
