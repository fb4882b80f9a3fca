# The state folder and its lock. Sent ahead of everything that fiolab runs on a host.
#
#   lock                 who is measuring: a process, then words for the next comer
#   settings             originals to restore
#   fio                  a pushed fio
#   runs/ID/bundle.sh    the runner and its steps
#   runs/ID/runner       its process, while it has not ended in good order
#   runs/ID/*.pid        the processes that it started
#   runs/ID/work.N       a link to its folder on each target
#   runs/ID/out/SAMPLE   results not yet fetched; then in sent/, until the run has ended

PATH=$PATH:/usr/local/bin:/usr/sbin:/sbin
LC_ALL=C
export PATH LC_ALL
umask 022

CPUS=/sys/devices/system/cpu
CLASS=/sys/class

android=
scratch=/var/tmp
if [ -x /system/bin/sh ]; then android=1 scratch=/data/local/tmp; fi

# Each user has a default folder, and sees the others' locks.
if [ -z "$state" ]; then
    state=$scratch/fiolab-state-$(id -u)
    shared=1
fi
run=$state/runs/$run_id

fail() {
    say "error=$*"
    exit 1
}

# Another user would look in another folder, and could not end the runner.
if [ -n "$owner" ] && [ "$(id -u)" != "$owner" ]; then
    fail "the run was started as user $owner, not $(id -u). Give --become and -u as it had them."
fi

# Not every sleep takes a fraction.
nap() { sleep "$1" 2>/dev/null || sleep 1; }

# Scripts run from this folder, so one that another user planted is not to be trusted.
state_is_usable() {
    local parent="$state"
    if [ -e "$state" ]; then
        [ -d "$state" ] && [ -O "$state" ] && [ -w "$state" ] && { [ -z "$shared" ] || [ ! -L "$state" ]; }
        return
    fi
    until [ -e "$parent/" ]; do parent=${parent%/*}; done
    [ -w "$parent/" ]
}

open_state() {
    { state_is_usable && mkdir -p "$state/runs"; } 2>/dev/null ||
        fail "cannot keep state in $state. Set fiolab_state_dir to a writable folder that this user owns."
}

close_state() { rmdir "$state/runs" "$state" 2>/dev/null || true; }

# identify PID: sets $identity to something that no later process can have.
identify() {
    first_line "/proc/$1/stat" || return 1
    # shellcheck disable=SC2086
    set -- "$1" ${line##*) }
    [ "$2" != Z ] || return 1
    first_line /proc/sys/kernel/random/boot_id
    identity=$1:${21}:$line
}

# alive FILE: whether the process that the file names is running. Sets $pid.
alive() {
    local recorded
    first_line "$1" || return 1
    recorded=${line%% *}
    pid=${recorded%%:*}
    identify "$pid" && [ "$identity" = "$recorded" ]
}

# signal NAME FILE...
signal() {
    local name="$1" file
    shift
    for file; do
        if alive "$file"; then kill -s "$name" "$pid" 2>/dev/null; fi
    done
    return 0
}

# outlast SECONDS FILE...: waits for the processes to end, and fails if one does not.
outlast() {
    local tenths=$(($1 * 10)) file
    shift
    for file; do
        while alive "$file"; do
            [ "$((tenths -= 1))" -gt 0 ] || return 1
            nap 0.1
        done
    done
}

# Whether another process holds the host. Sets $holder.
busy() {
    local lock
    for lock in "$state/lock" ${shared:+"$scratch"/fiolab-state-*/lock}; do
        if alive "$lock" && [ "$pid" != $$ ]; then
            first_line "$lock"
            holder=${line#* }
            return 0
        fi
    done
    return 1
}

# take_lock WORDS: fails, with $holder set, if the host is busy.
take_lock() {
    if busy; then return 1; fi
    if [ -s "$state/lock" ] && ! alive "$state/lock"; then rm -f "$state/lock"; fi
    identify $$
    # Of two that come at once, only one can create the file.
    if ! (set -C && say "$identity $1" >"$state/lock") 2>/dev/null; then
        sleep 1
        if busy; then return 1; fi
        # On a full disk there is no lock, and tidying up must still be possible.
        { say "$identity $1" >"$state/lock" || rm -f "$state/lock"; } 2>/dev/null
    fi
    if busy; then
        release_lock
        return 1
    fi
}

release_lock() {
    if alive "$state/lock" && [ "$pid" = $$ ]; then rm -f "$state/lock"; fi
}

# filesystem FOLDER: enough to tell it from the one beneath, also after a reboot.
filesystem() { stat -f -c '%t %b' "$1" 2>/dev/null; }

# remove_work RUN: removes a run's folders on its targets. The link stays to one that is
# read-only or not mounted, for a later `clean`.
remove_work() {
    local link folder
    for link in "$1"/work.*; do
        folder=$(readlink "$link") || continue
        case $folder in */fiolab-"${1##*/}"-*) ;; *) continue ;; esac
        first_line "$1/filesystem.${link##*.}"
        if [ -e "$folder" ] || [ -z "$line" ] || [ "$line" = "$(filesystem "${folder%/*}/")" ]; then
            rm -rf "$folder" 2>/dev/null && rm -f "$link"
        fi
    done
}

# remove_run RUN: with its work, or else not at all.
remove_run() {
    local link
    remove_work "$1"
    for link in "$1"/work.*; do
        if [ -L "$link" ]; then
            say "kept=$(readlink "$link")"
            return 1
        fi
    done
    rm -rf "$1"
}

# With the lock held: ends what a killed runner left running, and undoes its settings.
# Test files stay for this run alone, which may yet be resumed.
recover() {
    local dead
    for dead in "$state"/runs/*; do
        [ -d "$dead" ] || continue
        signal KILL "$dead"/lane.*.pid "$dead"/*.pid
        outlast 10 "$dead"/*.pid
        if [ "$dead" != "$run" ]; then remove_work "$dead"; fi
    done
    restore_settings
    let_sleep
}

# A phone that suspends would stop in the middle of a sample. Without root there is
# no wake lock, and the screen is kept on while on USB power instead.
stay_awake() {
    local original
    [ -n "$android" ] || return 0
    if [ -w /sys/power/wake_lock ]; then
        say wake_lock >"$state/awake" && say fiolab >/sys/power/wake_lock
    elif original=$(settings get global stay_on_while_plugged_in 2>/dev/null); then
        say "$original" >"$state/awake" && settings put global stay_on_while_plugged_in 7
        input keyevent KEYCODE_WAKEUP
    fi
}

let_sleep() {
    first_line "$state/awake" || return 0
    case $line in
    wake_lock) say fiolab >/sys/power/wake_unlock ;;
    null) settings delete global stay_on_while_plugged_in ;;
    *) settings put global stay_on_while_plugged_in "$line" ;;
    esac >/dev/null 2>&1
    rm -f "$state/awake"
}

# halt RUN: its lanes end at their next step, and the runner tidies up as ever.
# Where a full disk takes no message, they are killed.
halt() {
    true >"$1/stop"
    if [ -e "$1/stop" ]; then signal TERM "$1"/fio.*.pid; else signal KILL "$1"/lane.*.pid "$1"/*.pid; fi
}
