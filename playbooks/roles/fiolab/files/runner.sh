# The runner: executes a bundle's steps, detached from the connection that brought it.
# The controller has decided everything; each target's steps are one function, a lane.

# run_lanes in-turn|at-once LANE...
run_lanes() {
    local order="$1" steps terminated=''
    shift
    trap 'terminated=1; halt "$run"' INT TERM
    identify $$
    say "$identity $description" >"$state/lock.$$" && mv -f "$state/lock.$$" "$state/lock"
    say "$identity" >"$run/runner"
    stay_awake
    for steps; do
        "$steps" &
        if [ "$order" = in-turn ]; then until wait; do :; done; fi
    done
    until wait; do :; done
    # Only a lane that was itself killed leaves anything running.
    signal KILL "$run"/*.pid
    put_back
    let_sleep
    # A shutdown is not the run's end: it is left as if killed, with its files, to be resumed.
    if [ -z "$terminated" ]; then cd / && remove_work "$run"; fi
    release_lock
    if [ -z "$terminated" ]; then rm -f "$run/runner"; fi
}

# Restoring must not depend on there being room for a note.
put_back() {
    local said
    [ -e "$state/settings" ] || return 0
    said=$(restore_settings)
    [ -z "$said" ] || say "$said" >>"$run/notes"
}

# target NUMBER PATH COUNTERS MOUNT: begins a lane in a folder of our own on the target.
target() {
    number=$1 place=$2 counters=$3 mount=$4 work=$2/fiolab-$run_id-$1 node='' fio_flag=''
    read -r lane _ </proc/self/stat
    identify "$lane" && say "$identity" >"$run/lane.$number.pid"
    proceed
    still_mounted
    { ln -sfn "$work" "$run/work.$number" && filesystem "$2" >"$run/filesystem.$number"; } || abandon_full
    if ! { mkdir "$work" 2>/dev/null || { [ -d "$work" ] && [ -O "$work" ] && [ ! -L "$work" ]; }; }; then
        abandon "cannot make a folder in $2. Is it full, or read-only?"
    fi
}

# Or the filesystem beneath would be filled and measured in its name.
still_mounted() {
    [ -z "$mount" ] || [ "$(stat -L -c %d "$place" 2>/dev/null)" = "$mount" ] ||
        abandon "$place is no longer mounted. Mount it again."
}

abandon() {
    say "abandoned.$number=$*" >>"$run/notes"
    exit 1
}

# Ends the lane if it has been told to stop, or the runner is gone.
proceed() {
    if [ -e "$run/stop" ] || ! alive "$run/runner"; then exit 0; fi
}

# experiment NUMBER TICK COLLECTOR...: experiments never share files.
experiment() {
    files=$work/$1 tick=$2 unprepared='' resting=''
    shift 2
    collectors=$*
    still_mounted
    { mkdir -p "$files" && cd "$files"; } 2>/dev/null ||
        abandon "cannot write in $work. Is it full, or read-only?"
    if [ -n "$node" ]; then ln -sfn "$node" device; fi
}

end_experiment() {
    cd / && rm -rf "$files"
    flush "$work"
}

# Dirty pages would survive fio's cache invalidation, and be written during the next sample.
flush() { sync -f "$@" 2>/dev/null || sync; }

# prepare NUMBER LIMIT JOB: done once, even across a reboot.
prepare() {
    proceed
    if [ -n "$unprepared" ] || [ -e ".prepared-$1" ]; then return 0; fi
    say prepare >"$run/now.$number"
    if unmeasured "$2" "$3"; then
        true >".prepared-$1"
    else
        unprepared=1
        say "abandoned.$number=the test files could not be written in $place ($line)." >>"$run/notes"
    fi
}

# defragment FILE: with the filesystem's own tool, or else by writing it anew.
defragment() {
    e4defrag "./$1" || btrfs filesystem defragment -f "./$1" || xfs_fsr "./$1" || {
        # Through a pipe, or the copy might share the original's extents.
        # shellcheck disable=SC2002
        cat "./$1" | cat >.copy && cmp "./$1" .copy && mv .copy "./$1"
        rm -f .copy
    }
    flush .
} >/dev/null 2>&1

# unmeasured LIMIT JOB: on failure, $line says why.
unmeasured() {
    local job="$run/job.$number" log="$run/log.$number"
    say "$2" >"$job" || abandon_full
    if [ -n "$node" ]; then guard; fi
    run_fio "$1" "$job" /dev/null "$log" ''
    end_watch
    proceed
    flush .
    [ "$status" != 0 ] || return 0
    first_line "$log" || line="fio ended with status $status"
    if [ -e "$run/late.$number" ]; then line="fio passed its time limit of $1 s"; fi
    return 1
}

# rest SECONDS: the idle baseline for the energy of this experiment's samples.
rest() {
    local left=$(($1 * 2))
    resting=$(
        take_readings idle
        while [ "$((left -= 1))" -ge 0 ] && [ ! -e "$run/stop" ]; do
            nap 0.5
            take_readings idle
        done
    )
}

# A sample is `begin`, any of `cool_to`, `setting` and `warm_up`, then `measure`.
begin() {
    proceed
    id=$1 sample=$run/partial/$1 outcome=${unprepared:+withdrawn}
    if [ -e "$run/withdrawn/$id" ]; then outcome=withdrawn; fi
    say "$id" >"$run/now.$number"
}

# cool_to MILLIDEGREES LIMIT: past the limit the sample goes ahead, and shows its temperature.
cool_to() {
    local left="$2"
    while [ -z "$outcome" ] && [ "$((left -= 1))" -ge 0 ] && too_warm "$1"; do
        proceed
        sleep 1
    done
}

# setting NAME VALUE FILE...: changes each of the files that exists.
setting() {
    local name="$1" value="$2" file found=''
    shift 2
    [ -z "$outcome" ] || return 0
    case $name in
    governor) save_governors ;;
    scheduler) save_schedulers "$@" ;;
    *) save "$@" ;;
    esac || abandon "cannot save the original $name in $state. Is its disk full?"
    for file; do
        [ -e "$file" ] || continue
        found=1
        change "$value" "$file" || outcome="skipped=$name would not change to $value; it reads $line"
    done
    [ -n "$found" ] || outcome="skipped=the host has no $name setting here"
}

# remove FILE...: for the sample to create anew.
remove() {
    rm -f "$@"
    flush .
}

# A target that is full or read-only fails every sample alike. They are left for `resume`.
blame_target() {
    local said
    said=$(grep -hsoE 'Read-only file system|No space left on device' "$@" | head -n 1)
    [ -z "$said" ] || abandon "fio cannot write in $place or $state: $said. Mend that, then resume."
}

# warm_up LIMIT JOB
warm_up() {
    if [ -n "$outcome" ] || unmeasured "$1" "$2"; then return 0; fi
    outcome="failed=the warm-up failed: $line"
    blame_target "$run/log.$number"
}

# measure LIMIT JOB
measure() {
    [ "$outcome" != withdrawn ] || return 0
    if [ -n "$node" ]; then guard; fi
    { mkdir -p "$sample" && say "$2" >"$sample/job.fio"; } || abandon_full
    {
        if [ -z "$outcome" ]; then
            take_readings before
            run_fio "$1" "$sample/job.fio" "$sample/fio.json" "$sample/fio.log" ticks
            take_readings after
            end_watch
            outcome=exit=$status
        fi
        say "$resting"
        say "[end]"
        emit boot /proc/sys/kernel/random/boot_id
        if [ -e "$run/late.$number" ]; then say "time_limit=$1"; fi
        say "$outcome"
    } >"$sample/readings.txt" || abandon_full
    put_back
    # A sample that was cut short is not kept.
    proceed
    if [ -s "$sample/fio.log" ]; then blame_target "$sample/fio.log"; fi
    mv ./*_bw.*.log ./*_clat.*.log "$sample" 2>/dev/null
    flush . "$sample"
    if [ -e "$run/out/$id" ]; then rm -rf "$run/out/$id"; fi # left short by a power cut
    mv "$sample" "$run/out/$id" || abandon_full
    rm -f "$run/late.$number" ./*lat.*.log
    if alive "$run/fio.$number.pid"; then
        abandon "fio is stuck in the kernel and cannot be killed. Check the device, and dmesg."
    fi
}

abandon_full() { abandon "cannot write results in $state. Is its disk full?"; }

take_readings() {
    local collector
    say "[$1]"
    emit uptime /proc/uptime
    for collector in $collectors; do
        if [ "$1" != idle ] || [ "$collector" = sensors ]; then "${collector}_read" "$1"; fi
    done
}

# run_fio LIMIT JOB OUTPUT LOG TICKS: sets $status.
run_fio() {
    if [ -e "$run/late.$number" ]; then rm -f "$run/late.$number"; fi
    "$fio" ${fio_flag:+"$fio_flag"} --output-format=json+ "$2" >"$3" 2>"$4" &
    fio_pid=$!
    identify "$fio_pid" && say "$identity" >"$run/fio.$number.pid"
    if [ -e "$run/stop" ]; then kill "$fio_pid"; fi
    # The watcher's way to end this wait, should fio prove unkillable.
    trap : USR1
    watch_fio "$1" "$5" &
    watcher=$!
    wait "$fio_pid" 2>/dev/null
    status=$?
}

end_watch() {
    kill "$watcher" 2>/dev/null
    wait "$watcher" 2>/dev/null
}

# watch_fio LIMIT TICKS: takes readings as fio runs, and ends it at its limit or on a stop.
watch_fio() {
    local deadline ticks=/dev/null
    if [ -n "$2" ]; then ticks=$sample/ticks.txt; fi
    trap 'kill $! 2>/dev/null; exit' TERM
    first_line /proc/uptime
    deadline=$((${line%%.*} + $1))
    while [ "${line%%.*}" -le "$deadline" ] && [ ! -e "$run/stop" ]; do
        sleep "$tick" 2>/dev/null &
        wait $! || sleep 1
        alive "$run/fio.$number.pid" || exit
        take_readings tick >>"$ticks"
        first_line /proc/uptime
    done
    true >"$run/late.$number"
    signal TERM "$run/fio.$number.pid"
    outlast 5 "$run/fio.$number.pid" && exit
    signal KILL "$run/fio.$number.pid"
    outlast 60 "$run/fio.$number.pid" || kill -s USR1 "$lane"
}
