title: Raspberry Pi's SD card speed test
version: 1
source: Raspberry Pi's agnostics (raspberrypi-ui/agnostics), as of 2024.
notes: Raspberry Pi's own test passes a card on the best of three tries. This one goes by the mean.
experiments:
  - workloads/sd-card.yml
limits:
  - {name: Random read, where: {rw: randread}, require: iops >= 1500}
  - {name: Random write, where: {rw: randwrite}, require: iops >= 500}
  - {name: Sequential write, where: {rw: write}, require: bytes_per_s >= 10000 KiB/s}
