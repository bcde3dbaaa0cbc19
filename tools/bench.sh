# shellcheck shell=bash

source tools/common.sh

dev_bench() {
    dev_build
    need python3:python3
    need_node_modules tests/bench/three-vrm
    python3 tests/bench/compare.py build/sinew "$@"
}
