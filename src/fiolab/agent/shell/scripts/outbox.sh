# Hands finished samples to the controller. A sample is deleted only after the controller has
# stored it and named it here.

# offer AFTER FILES BYTES: lists the samples that sort after AFTER, until it has listed that many
# files. It then sends as many of the files, in order, as both limits allow.
offer() {
    local after="$1" most_files="$2" most_bytes="$3" sample count
    cd "$run/out" 2>/dev/null || return 0
    set --
    say "[outbox]"
    for sample in *; do
        # shellcheck disable=SC3012
        if [ ! -d "$sample" ] || [ ! "$sample" \> "$after" ]; then continue; fi
        if [ $# -ge "$most_files" ]; then
            say "more=1"
            break
        fi
        count=$#
        # A power cut can leave an empty folder.
        if [ ! -e "$sample/readings.txt" ] && rmdir "$sample" 2>/dev/null; then continue; fi
        set -- "$@" "$sample"/*
        say "sample=$sample $(($# - count))"
    done
    [ $# -gt 0 ] || return 0
    in_batches sizes "$@" | list_and_send
}

# A file that cannot be read must cost only its own sample.
sizes() { wc -c "$@" || true; }

list_and_send() {
    local size file full=''
    while read -r size file; do
        [ "$file" != total ] || continue
        say "file=$size $file"
        if [ $# -ge "$most_files" ] || [ "$size" -gt "$most_bytes" ]; then full=1; fi
        [ -z "$full" ] || continue
        most_bytes=$((most_bytes - size))
        set -- "$@" "$file"
    done
    say "sent=$#"
    # The sizes then do not add up, and the controller asks for each sample by itself.
    send_files "$@" || say "unreadable"
}

# send_files FILE...
send_files() {
    cd "$run/out" && say "[files]" && in_batches cat "$@"
}

# send_piece FILE BYTES NUMBER: of a file that is too large for one reply.
send_piece() {
    cd "$run/out" && say "[files]" || return 1
    # Not every toybox has dd, and the head of an old one counts only lines.
    if have dd; then
        dd if="$1" bs="$2" skip="$3" count=1
    else
        tail -c +$(($2 * $3 + 1)) "$1" | head -c "$2"
    fi
}

# acknowledge SAMPLE...: they are kept until the end, should the controller lose power.
acknowledge() {
    cd "$run/out" 2>/dev/null || return 0
    in_batches put_aside "$@"
}

# On a full disk they are deleted instead. On a read-only one they stay, and are offered again.
put_aside() { mv "$@" ../sent/ 2>/dev/null || delete "$@" || true; }

# resend SAMPLE...: the controller lacks these.
resend() {
    local sample
    for sample; do
        if [ -d "$run/sent/$sample" ] && [ ! -e "$run/out/$sample" ]; then
            mv "$run/sent/$sample" "$run/out/" || return 1
        fi
    done
}

# forget SAMPLE...: these are on the controller's disk. The run goes too, unless it holds others.
forget() {
    local folder sample left=''
    if alive "$run/runner"; then return 0; fi
    for folder in sent out; do
        cd "$run/$folder" 2>/dev/null || continue
        in_batches delete "$@" || fail "cannot delete the run from $state. Is it read-only?"
        for sample in *; do
            if [ -e "$sample" ]; then left="$left $sample"; fi
        done
    done
    cd / || return 1
    if [ -n "$left" ]; then
        say "unfetched=$left"
        # shellcheck disable=SC2086
        resend $left
    else
        remove_run "$run"
        close_state
    fi
}
