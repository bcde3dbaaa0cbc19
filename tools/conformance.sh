# shellcheck shell=bash
# An optional external conformance suite, which SINEW_CONFORMANCE names: a Python program that drives
# `sinew run`, takes words to select checks by name, and ends with "N passed, N failed".

source tools/common.sh

# The checks that Sinew must pass: those whose names contain one of these.
conformance_words=(godot/ import/ vrm/ rules/)

# run_conformance NAME ARGUMENT...
run_conformance() {
    local name=$1 log=$scratch/conformance.log
    shift
    python3 "$SINEW_CONFORMANCE" build/sinew "$@" >"$log" 2>&1 || grep -v '^ok ' "$log" | sed '$d'
    if [[ $(tail -n 1 "$log") =~ ^([0-9]+)\ passed,\ ([0-9]+)\ failed$ ]] &&
        ((BASH_REMATCH[1] + BASH_REMATCH[2] > 0)); then
        tally "$name" "${BASH_REMATCH[1]}" "${BASH_REMATCH[2]}"
    else
        tail -n 1 "$log"
        tally "$name" 0 1
    fi
}

dev_conformance() {
    if [[ -z ${SINEW_CONFORMANCE-} ]]; then
        say "skipped the optional conformance suite: SINEW_CONFORMANCE is not set"
        tally "conformance" 0 0 1
        return
    fi
    (($# > 0)) || set -- "${conformance_words[@]}"
    build_strictly
    run_conformance "conformance, offline" "$@"
    if start_server build/sinewd; then
        run_conformance "conformance, through a server" "$@" --server "$server_url"
        check "that server stops cleanly" stop_server
    else
        tally "conformance, through a server" 0 1
    fi
}
