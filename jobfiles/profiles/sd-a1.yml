title: SD Application Performance Class A1
version: 1
source: The SD Association's limits, from secondary sources. Its workload is not public; this is Raspberry Pi's.
experiments:
  - workloads/sd-card.yml
limits:
  - {name: Random read, where: {rw: randread}, require: iops >= 1500}
  - {name: Random write, where: {rw: randwrite}, require: iops >= 500}
  - {name: Sequential write, where: {rw: write}, require: bytes_per_s >= 10 MB/s}
