# A Raspberry Pi's firmware lowers the clock without telling cpufreq.

# It takes a process, so it is asked at most once a second while fio runs.
vcgencmd_read() {
    seconds_up
    [ "$1" != tick ] || [ "$line" != "${vcgencmd_second:-}" ] || return 0
    vcgencmd_second=$line
    vcgencmd get_throttled 2>/dev/null || true
}
