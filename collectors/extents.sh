# How many pieces each of the job's files is in.

extents_read() {
    local file count
    [ "$1" = after ] || return 0
    while IFS= read -r file; do
        case $file in filename=*) file=${file#*=} ;; *) continue ;; esac
        count=$(filefrag "./$file" 2>/dev/null) || continue
        count=${count##*: }
        say "extents=${count%% *}"
    done <"$sample/job.fio"
}
