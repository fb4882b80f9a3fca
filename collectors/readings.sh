# How every collector reports: `[section]` lines, then `key=value` lines.
# Builtins only, since a fork in the middle of a sample would disturb it.

# echo would interpret backslashes, and mksh has no printf of its own.
case ${KSH_VERSION:-} in
*KSH*) say() { print -r -- "$*"; } ;;
*) say() { printf '%s\n' "$*"; } ;;
esac

# first_line FILE: sets $line, and fails if there is nothing to read.
first_line() {
    line=
    { IFS= read -r line <"$1"; } 2>/dev/null
    [ -n "$line" ]
}

# emit KEY FILE...: the first line of the first file that has one.
emit() {
    local key="$1" file
    shift
    for file; do
        if first_line "$file"; then
            say "$key=$line"
            return 0
        fi
    done
    return 1
}

# emit_lines KEY FILE PATTERN: each line that matches.
emit_lines() {
    [ -r "$2" ] || return 0
    while IFS= read -r line; do
        # shellcheck disable=SC2254
        case $line in $3) say "$1=$line" ;; esac
    done 2>/dev/null <"$2"
}

# in_batches COMMAND WORD...: a function takes any number of words, but a program does not.
in_batches() {
    local batch_command="$1" word batched=0
    shift
    for word; do
        if [ "$batched" = 0 ]; then set --; fi
        set -- "$@" "$word"
        batched=$(((batched + 1) % 200))
        if [ "$batched" = 0 ]; then "$batch_command" "$@" || return; fi
    done
    [ "$batched" = 0 ] || "$batch_command" "$@"
}

have() { command -v "$1" >/dev/null 2>&1; }

# sensor KIND FOLDER FILE...: a section with whichever of the files can be read.
sensor() {
    local folder="$2" name
    say "[sensor $1 $2]"
    shift 2
    for name; do emit "$name" "$folder/$name"; done
    return 0
}
