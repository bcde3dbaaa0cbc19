# shellcheck shell=bash

source tools/common.sh

dev_bench() {
    dev_build
    need python3:python3 "${test_packages[@]}"
    need_node_modules tests/bench/three-vrm
    python3 tests/bench/compare.py build/sinew "$@"
    python3 tests/bench/modifiers.py build/sinew
    compile build tests/bench/hits
    build/tests/bench/hits tests/bench/reference
}
