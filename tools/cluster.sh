# shellcheck shell=bash
# What deploy/cluster runs in containers, as processes on this machine's loopback.

source tools/common.sh

# wait_until WHAT COMMAND... tries for half a minute.
wait_until() {
    local what=$1 tries
    shift
    for ((tries = 0; tries < 300; tries++)); do
        ! "$@" >/dev/null 2>&1 || return 0
        sleep 0.1
    done
    tail -n 20 "$scratch"/*.log >&2
    die "$what did not start"
}

# Each has the usual ports, on an address of its own.
start_node() {
    local host=127.0.0.1$1
    run_beside "node$1" build/sinewd --listen "tcp://$host:7400" --listen "ws://$host:7401" \
        --listen "udp://$host:7400" \
        --advertise "tcp://$host:7400" --advertise "ws://$host:7401" \
        --admin-listen "http://$host:7402" --redis redis://127.0.0.10:7479 \
        --allow-origin http://127.0.0.1:7401 --allow-origin http://localhost:7401
    printf 'node %s     tcp://%s:7400, process %s, log %s\n' "$1" "$host" $! "$scratch/node$1.log"
}

dev_cluster() {
    dev_build
    need_cluster_programs
    local url=tcp://127.0.0.1:7400 number
    ! (: </dev/tcp/127.0.0.1/7400) 2>/dev/null || die "something listens on $url already"
    run_beside redis redis-server --bind 127.0.0.10 --port 7479 --save '' --protected-mode no
    wait_until Redis grep -q 'Ready to accept' "$scratch/redis.log"
    for number in 1 2 3; do
        start_node "$number"
    done
    for number in 1 2 3; do
        wait_until "node $number" grep -q 'taking rooms' "$scratch/node$number.log"
    done
    run_beside haproxy env BALANCER=127.0.0.1 NODE1=127.0.0.11 NODE2=127.0.0.12 NODE3=127.0.0.13 \
        haproxy -f deploy/cluster/haproxy.cfg
    wait_until HAProxy build/sinew status "$url"
    printf 'balancer   %s and ws://127.0.0.1:7401\n\n' "$url"
    build/sinew demo --server "$url"
    if [[ -t 0 && -t 1 ]]; then
        say "it runs until Ctrl-C. Stream through the balancer, and stop or kill a node meanwhile."
        wait
    fi
}
