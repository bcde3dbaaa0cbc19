# shellcheck shell=bash

source tools/common.sh

dev_demo() {
    dev_build
    start_server build/sinewd
    say "sinewd is listening on $server_url"
    build/sinew demo --server "$server_url" "$@"
    stop_server
}

dev_arena() {
    dev_build
    compile build client/examples/arena/arena
    start_server build/sinewd
    build/client/examples/arena/arena "$server_url" "$@"
    stop_server
}
