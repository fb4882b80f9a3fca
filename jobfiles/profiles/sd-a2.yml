title: SD Application Performance Class A2
version: 1
source: The SD Association's limits, from secondary sources. Its workload is not public; this is Raspberry Pi's.
notes: A card reaches these limits only in a host with command queuing.
experiments:
  - workloads/sd-card.yml
limits:
  - {name: Random read, where: {rw: randread}, require: iops >= 4000}
  - {name: Random write, where: {rw: randwrite}, require: iops >= 2000}
  - {name: Sequential write, where: {rw: write}, require: bytes_per_s >= 10 MB/s}
