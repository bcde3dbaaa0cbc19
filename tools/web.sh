# shellcheck shell=bash
# The TypeScript SDK and the viewer. Nothing else needs Node to be built.

source tools/common.sh
source tools/wasm.sh

web_tools=client/web/node_modules/.bin

# The tests share the SDK's packages, so that there is one three.js between them.
prepare_web() {
    [[ -z ${prepared_web-} ]] || return 0
    need_node_modules client/web &&
        quietly npm run --prefix client/web generate &&
        { [[ -n ${SINEW_WASM-} ]] || build_wasm; } &&
        node client/web/pack-wasm.js "${SINEW_WASM:-$wasm_modules}" &&
        prepared_web=true &&
        if [[ -d tests/web ]]; then ln -sfn ../../client/web/node_modules tests/web/node_modules; fi
}

dev_sdk() {
    prepare_web && rm -rf client/web/dist && "$web_tools/tsc" -p client/web/tsconfig.sdk.json &&
        cp client/web/src/wasm/generated/licences.txt client/web/dist
}

# dev_viewer [FOLDER]
dev_viewer() {
    local folder=${1:-build/viewer}
    prepare_web && node client/web/build-viewer.js "$folder" && say "the viewer is in $folder"
}

# Node 18 cannot run TypeScript.
compile_web_tests() {
    rm -rf tests/web/dist &&
        "$web_tools/esbuild" "$@" --bundle --packages=external --platform=node --format=esm \
            --sourcemap=inline --log-level=warning --outdir=tests/web/dist
}

dev_web() {
    need chromium:chromium openssl:openssl
    need_cluster_programs
    build_strictly
    dev_viewer build/viewer
    build_wasm test_golden
    local names=("$@") name files=() log=$scratch/web.log counts
    ((${#names[@]} > 0)) || names=('*')
    for name in "${names[@]}"; do
        # shellcheck disable=SC2206 # The name may be a pattern.
        files+=(tests/web/$name.test.ts)
    done
    compile_web_tests "${files[@]}"
    local status=0
    node --enable-source-maps --test --test-concurrency=2 --test-reporter=tap \
        tests/web/dist/*.js >"$log" || status=1
    ((status == 0)) || cat "$log"
    read -r -a counts < <(awk '/^# (pass|fail|skipped) / { printf "%s ", $3 } END { print "" }' "$log")
    tally "the web SDK, and the viewer in Chromium" "${counts[0]:-0}" \
        $((counts[1] > 0 ? counts[1] : status)) "${counts[2]:-0}"
}

prettier() {
    "$web_tools/prettier" --config client/web/.prettierrc.json --log-level warn "$1" \
        client/web tests/web
}

# The tests' tsconfig.json takes in the SDK and the viewer too.
lint_web() {
    prepare_web
    check "Prettier" prettier --check
    check "tsc, strictly" "$web_tools/tsc" -p tests/web
    check "ESLint, on the web SDK and the viewer" \
        "$web_tools/eslint" --config client/web/eslint.config.js --max-warnings 0 client/web tests/web
}

bench_web() {
    need chromium:chromium
    prepare_web && compile_web_tests tests/web/bench.ts && node tests/web/dist/bench.js
}
