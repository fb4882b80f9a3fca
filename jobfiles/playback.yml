title: Media playback
question: Does buffering a file once let the device rest, where small paced reads keep it awake?
notes: >
  A player reads a file at its bit rate. In the mode paced, read-ahead is off, so the device
  serves each page as it is played, as in the study; read-ahead leaves the kernel to help;
  buffer-once loads the file into the page cache, where the study used a RAM disk. The device
  counts as busy in each tenth of a second in which it completes a request.
template: playback.fio.j2
parameters:
  mode:
    type: choice
    choices: [paced, read-ahead, buffer-once]
    values: [paced, read-ahead, buffer-once]
    help: How the file reaches the player.
  bs: {type: size, values: 2k, min: 1, help: The size of each read that the player makes.}
  size: {type: size, values: 1 MiB, min: 4096, help: The size of the file.}
  rate: {type: rate, values: 128 KiB/s, min: 1, help: The bit rate; 40 kB/s is a 320 kbit/s MP3.}
scales:
  quick: {size: 512 KiB, rate: 256 KiB/s}
  full: {size: 4 MiB, rate: 40 kB/s}
skip:
  - when: mode == "buffer-once" and target.kind == "block"
    reason: a raw device keeps no cache between jobs
cached: mode == "buffer-once"
# Loading the file takes only milliseconds, and no rate is read from it.
latency_only: true
collect: activity
headline: [device_busy_percent, longest_idle_s]
charts:
  - {title: Device reads over time, kind: timeline, y: device_read_bytes_per_s, where: {job: play}}
  - {title: Time that the device is busy, kind: bar, x: mode, y: device_busy_percent, where: {job: play}}
  - {title: Longest idle gap, kind: bar, x: mode, y: longest_idle_s, where: {job: play}}
  - {title: Power, kind: bar, x: mode, y: power_w, where: {job: play}}
findings:
  - title: How much the device rests
    analysis: ratio
    metric: device_busy_percent
    where: {job: play}
    of: {mode: buffer-once}
    against: {mode: paced}
    says: Against paced reads, the time that the device is busy after buffering once is
    advice: {lower: "Read media in large pieces, so that the device can sleep between them."}
    published: &study
      figure: Paced 2 KB reads kept the disk busy throughout; buffered once, it stayed idle.
      source: Karthik Krishnan and Jun De Vega, "Power Analysis of Disk I/O Methodologies"
      hardware: a 5,400 RPM SATA laptop disk and a 2 GHz Core Duo, under Windows XP
  - title: The longest rest
    analysis: figure
    metric: longest_idle_s
    where: {job: play}
    says: The longest idle gap is
  - title: The power that buffering saves
    analysis: ratio
    metric: power_w
    where: {job: play}
    of: {mode: buffer-once}
    against: {mode: paced}
    says: Against paced reads, the power drawn after buffering once is
    advice: {lower: Buffer media to save the battery.}
    published: {<<: *study, figure: "The disk drew 0.8 W against over 1.25 W, or 0.64×."}
