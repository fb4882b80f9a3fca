title: A disk for etcd
version: 1
source: The limits of etcd 3.5's FAQ and hardware guide, on the fio job in common use for them.
notes: For a heavily loaded cluster, etcd recommends 500 IOPS.
experiments:
  - workloads/etcd-wal.yml
limits:
  - {name: p99 fdatasync latency, require: sync_p99_ns < 10 ms}
  - {name: Sequential IOPS, require: iops >= 50}
