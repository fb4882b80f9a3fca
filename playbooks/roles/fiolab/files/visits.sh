# What the controller does on a host between samples: start, poll, and tidy up.

# start BUNDLE: returns once the runner is on its own.
start() {
    local tries=3000 detach=''
    open_state
    take_lock "$description" || {
        say "busy=$holder"
        return 0
    }
    recover
    rm -rf "$run/partial" "$run/withdrawn" "$run/stop" "$run/notes" "$run/runner" "$run"/late.*
    { mkdir -p "$run/out" "$run/sent" "$run/withdrawn" && say "$1" >"$run/bundle.sh"; } ||
        fail "cannot write in $state. Is its disk full?"
    if have setsid; then detach=setsid; fi
    cd / || exit
    trap '' HUP
    $detach sh "$run/bundle.sh" </dev/null >"$run/runner.log" 2>&1 &
    until [ -s "$run/runner" ] || ! identify $!; do
        [ "$((tries -= 1))" -gt 0 ] || fail "the runner did not start"
        nap 0.02
    done
    say "started=1"
}

# fetched SAMPLE...: they are kept until the end, should the controller lose power.
fetched() {
    if [ $# -gt 0 ] && cd "$run/out" 2>/dev/null; then
        mv "$@" ../sent/ 2>/dev/null || rm -rf "$@"
    fi
}

# resend SAMPLE...: the controller lacks these.
resend() {
    local sample
    for sample; do
        if [ -d "$run/sent/$sample" ]; then mv "$run/sent/$sample" "$run/out/"; fi
    done
}

# withdraw SAMPLE...: the controller no longer needs these measured.
withdraw() {
    local sample
    for sample; do true >"$run/withdrawn/$sample"; done
}

# poll SECONDS HAVE: waits that long for the runner to end, then reports and sends results.
poll() {
    local tenths=$(($1 * 10)) have="$2" file count=0
    while alive "$run/runner" && [ "$((tenths -= 1))" -ge 0 ]; do nap 0.1; done
    if alive "$run/runner"; then
        say "runner=running"
    elif [ -e "$run/runner" ]; then
        say "runner=dead"
        if take_lock "the tidying of a killed run"; then
            recover
            release_lock
        fi
    elif [ -d "$run" ]; then
        say "runner=finished"
    else
        say "runner=absent"
    fi
    if [ -e "$run/stop" ]; then say "stopped=1"; fi
    for file in "$run"/now.*; do emit now "$file"; done
    emit log "$run/runner.log"
    cat "$run/notes" 2>/dev/null
    cd "$run/out" 2>/dev/null || return 0
    set --
    for file in *; do
        [ -d "$file" ] || continue
        # On a read-only disk, what has been fetched cannot be moved out of the way.
        case " $have " in *" $file "*) continue ;; esac
        if [ "$((count += 1))" -gt 200 ]; then
            say "more=1"
            break
        fi
        set -- "$@" "$file"/*
    done
    [ $# -gt 0 ] || return 0
    say "[sizes]"
    wc -c "$@"
    say "[files]"
    cat "$@"
}

# has_sum FILE SUM...: old Androids have md5sum alone.
has_sum() {
    local sum
    sum=$(sha256sum <"$1" || md5sum <"$1") || return 1
    case " $* " in *" ${sum%% *} "*) ;; *) return 1 ;; esac
} 2>/dev/null

check_fio() {
    open_state
    if has_sum "$state/fio" "$@"; then say "current=1"; fi
}

install_fio() {
    if has_sum "$state/fio.partial" "$@"; then
        chmod 755 "$state/fio.partial" && mv -f "$state/fio.partial" "$state/fio"
    else
        rm -f "$state/fio.partial"
        fail "fio did not arrive whole in $state. Is its disk full?"
    fi
}

# Once everything is fetched.
forget() {
    if alive "$run/runner"; then return 0; fi
    cd / && remove_run "$run"
    close_state
}

clean() {
    local dead file
    [ -d "$state" ] || return 0
    open_state
    take_lock "fiolab clean" || {
        say "busy=$holder"
        return 0
    }
    recover
    for dead in "$state"/runs/*; do
        [ -d "$dead" ] || continue
        for file in "$dead"/out/*; do
            if [ -d "$file" ]; then say "unfetched=${dead##*/}"; fi
        done
        if remove_run "$dead"; then say "removed=${dead##*/}"; fi
    done
    # Only what fiolab made: the folder may be one that the user keeps other things in.
    rm -f "$state/fio" "$state/fio.partial"
    release_lock
    close_state
    say "cleaned=$state"
}
