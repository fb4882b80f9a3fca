title: Every experiment of the five studies
question: Do the studies' findings hold on this target?
notes: Under ten minutes at quick scale. cpu-scaling is left out, since it changes the host's governors.
experiments:
  - block-size
  - playback
  - fragmentation
  - queue-depth
  - thread-contention
  - idle-wake
  - cold-vs-cached
  - access-time
  - direct-vs-buffered
  - sync-cost
  - engines
  - seq-vs-random
  - read-ahead
  - write-latency
  - alignment
  - phone-bench
  - crystal
