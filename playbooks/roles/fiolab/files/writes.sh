# Counts what a lane writes to its target, and ends the lane at the limit.
#
# There are two counts, and the larger holds. The processes' own sees a buffered write before it
# reaches the device; the device's sees the filesystem's journal too. All counts are in
# megabytes, since Android's shell has 32 bits.

# limit_writes LIMIT IN_WORDS EARLIER FASTEST: FASTEST is the most that the target could take in 10 ms.
limit_writes() {
    write_limit=$1 limit_in_words=$2 earlier=$3 fastest=$4
    by_process=0 by_device=0
    if first_line "$run/written.$number" && [ "$line" -gt "$earlier" ]; then earlier=$line; fi
    written=$earlier
}

# `fiolab resume` may change the limit while the runner is at work.
update_limit() {
    if first_line "$run/limit"; then write_limit=${line%% *} limit_in_words=${line#* }; fi
}

begin_writing() {
    update_limit
    [ "$written" -lt "$write_limit" ] || limit_reached
    process_count "$lane" write_bytes
    process_before=$count device_before=0
    if [ -n "$own_counters" ]; then
        device_count
        device_before=$count
    fi
}

# end_writing OUTPUT: the lane has inherited the counters of the fio that it waited for.
end_writing() {
    if [ -n "$own_counters" ]; then device_count; else reported_count "$1"; fi
    by_device=$((by_device + count))
    process_count "$lane" write_bytes
    by_process=$((by_process + count - process_before))
    total_written 0 0
    save_written "$written"
}

# save_written COUNT: the saved count never falls.
save_written() {
    if first_line "$run/written.$number" && [ "$line" -ge "$1" ]; then return 0; fi
    say "$1" >"$run/written.$number"
}

# Looks again before even the fastest device could reach the limit: seldom while it is far off,
# and every 10 ms at the last.
watch_writes() {
    local hundredths last by_fio saved="$written"
    while true; do
        last=$written hundredths=$(((write_limit - written) / fastest))
        hundredths=$((hundredths < 1 ? 1 : hundredths > 1000 ? 1000 : hundredths))
        pause "$((hundredths / 100)).$((hundredths / 10 % 10))$((hundredths % 10))"
        alive "$run/fio.$number.pid" || exit
        update_limit
        fio_count write_bytes
        by_fio=$count
        if [ -n "$own_counters" ]; then device_count; else fio_count wchar; fi
        total_written "$by_fio" "$count"
        # fio is ended 30 ms early, since this process may be kept waiting for a CPU.
        [ $((written + (written - last) * 3 / hundredths)) -lt "$write_limit" ] || limit_reached
        # For a crash; seldom, since the state folder may be on the device being measured.
        if [ $((written - saved)) -gt $((write_limit / 64)) ]; then
            saved=$written
            save_written "$written" &
        fi
    done
}

# The limit then counts as used up, so that only a higher one lets the run go on.
limit_reached() {
    end_fio
    save_written $((written > write_limit ? written : write_limit))
    abandon "writing to $place was stopped, since it has reached the limit of $limit_in_words." \
        "To go on, give \`fiolab resume\` a higher --max-written."
}

# total_written BY_PROCESS BY_DEVICE: sets $written, with these counts of a job that still runs.
total_written() {
    set -- $((by_process + $1)) $((by_device + $2))
    written=$((earlier + ($1 > $2 ? $1 : $2)))
}

# shorten NUMBER DIGITS: sets $count to the number less its last digits, given as question marks.
# shellcheck disable=SC2295
shorten() {
    count=${1%$2}
    if [ "$count" = "$1" ] || [ -z "$count" ]; then count=0; fi
}

# process_count PID KEY: sets $count.
process_count() {
    local key bytes
    count=0
    [ -r "/proc/$1/io" ] || return 0
    while read -r key bytes; do
        if [ "$key" = "$2:" ]; then shorten "$bytes" '??????'; fi
    done 2>/dev/null <"/proc/$1/io"
}

# fio_count KEY: sets $count.
fio_count() {
    local sum=0 process
    find_workers
    for process in "$fio_pid" $workers; do
        process_count "$process" "$1"
        sum=$((sum + count))
    done
    count=$sum
}

# Sets $count to what the device has taken since $device_before.
device_count() {
    count=0
    first_line "$own_counters/stat" || return 0
    # shellcheck disable=SC2086
    set -- $line
    shorten "$7" '???'
    # Thousands of sectors are 64/125 MB each, and the product alone could overflow.
    # shellcheck disable=SC2017
    count=$((count / 125 * 64 + count % 125 * 64 / 125 - device_before))
    # A 32-bit kernel's count of sectors wraps around.
    if [ "$count" -lt 0 ]; then count=$((count + 2199023)); fi
}

# reported_count OUTPUT: sets $count to fio's own word, for a target with no device to ask.
reported_count() {
    local sum=0 word
    # shellcheck disable=SC2013
    for word in $(grep -A 1 '^      "write" : {' "$1" | grep -o '[0-9]*'); do
        shorten "$word" '??????'
        sum=$((sum + count))
    done
    count=$sum
}
