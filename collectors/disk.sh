# The device's I/O counters, and those of fio alone.

disk_read() {
    if [ -n "$counters" ]; then emit disk "$counters/stat"; fi
    # A process inherits the counters of each child that it has waited for.
    if [ "$1" != tick ]; then emit_lines process "/proc/$lane/io" '*_bytes:*'; fi
}
