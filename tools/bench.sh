# shellcheck shell=bash

source tools/common.sh

dev_bench() {
    need "${test_packages[@]}"
    configure_all build -Dtests=enabled
    compile build sinew sinewd tests/bench/{hits,costs,commands}
    need_node_modules tests/bench/three-vrm
    python3 tests/bench/compare.py build/sinew "$@"
    python3 tests/bench/modifiers.py build/sinew
    build/tests/bench/hits tests/bench/reference
    build/tests/bench/costs
    build/tests/bench/commands
}
