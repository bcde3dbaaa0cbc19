# shellcheck shell=bash
# Formatting and static checks, for every language in the tree.

source tools/common.sh
source tools/test.sh
source tools/web.sh

# Each version lays some code out differently. Debian 12 and 13 both have this one.
clang_format=clang-format-19
lint_packages=("$clang_format:$clang_format" shellcheck:shellcheck luacheck:lua-check flake8 mypy
    git:git)

# each_source PATTERN COMMAND... passes xargs the files of ours whose names match.
each_source() {
    local pattern=$1
    shift
    find core cmdline proto server client tests tools -name node_modules -prune -o -name "$pattern" \
        -print0 | xargs -0 "$@"
}

dev_format() {
    need "$clang_format:$clang_format"
    each_source '*.[ch]' "$clang_format" -i tests/package/*.cpp
    need_node_modules client/web
    prettier --write
}

tidy() {
    # Clang refuses three flags of GCC's. Of a kernel's builds, the scalar one and AVX2's are enough.
    jq 'map(select(.command | test("LANES_(SSE2|AVX512)") | not)
        | .command |= gsub(" -m(stringop-strategy|move-max|store-max)=[a-z0-9]*"; ""))' \
        build/compile_commands.json >"$scratch/compile_commands.json"
    each_source '*.c' -n 4 -P "$(nproc)" clang-tidy -p "$scratch" --quiet \
        --extra-arg={-Xclang,-analyzer-config,-Xclang,"max-nodes=$1"} 2>&1 |
        sed '/^[0-9]* warnings\{0,1\} generated\.$/d; /^\[.*\] Processing file /d'
}

lint_javascript() {
    need_node_modules "$1" && (cd "$1" && node_modules/.bin/eslint --max-warnings 0 .)
}

# The Python example imports what protoc makes.
check_types() {
    mkdir -p "$scratch/stubs" &&
        protoc -I proto --pyi_out="$scratch/stubs" proto/sinew/v1/*.proto &&
        find client tools -name node_modules -prune -o -name '*.py' -print0 |
        MYPYPATH=$scratch/stubs xargs -0 mypy --cache-dir build/mypy --no-error-summary
}

manual_is_fresh() {
    build/sinew describe --markdown | diff -u docs/modifiers.md - ||
        { say "docs/modifiers.md is stale: run ./dev docs" && false; }
}

# Git for Windows sets core.autocrlf, and must still write each file as it is stored. A symbolic
# link fails too, as it should: there it would become a file that holds a path.
line_ends_survive() {
    local copy=$scratch/checkout
    git -c core.autocrlf=true checkout-index --all --prefix="$copy/" &&
        git ls-files -z | (cd "$copy" && xargs -0 git hash-object --no-filters --) |
        paste - <(git ls-files --stage) | awk '$1 != $3 { print $5 }' |
            refuse_any "a Windows checkout changes"
}

# No Mac runs these checks, so this looks for what one is known to lack.
suits_macos() {
    local bash_4='\b(mapfile|readarray|coproc|BASHPID)\b|(declare|local) -[Agn]|wait -n|&>>|\|&'
    bash_4+='|\$\{\w+(\[.\])?[,^@]'
    local linux='_(GNU|DEFAULT)_SOURCE|<(linux/|sys/(epoll|eventfd|inotify|prctl|timerfd))'
    linux+='|\.st_[acm]tim\b|SOCK_(NONBLOCK|CLOEXEC)|clock_nanosleep|pthread_(barrier|condattr_setc)'
    { each_source '*.sh' grep -nE "$bash_4" dev | grep -v bash_4 || true; } |
        refuse_any "bash 3.2 lacks" &&
        { grep -rlE --include='*.[ch]' --exclude-dir=node_modules "$linux" core cmdline proto server \
            client | xargs -r grep -LE '__(linux|APPLE)__' || true; } |
        refuse_any "these use what only Linux has, without an #ifdef"
}

dev_lint() {
    need "${lint_packages[@]}"
    build_strictly
    check "docs/modifiers.md matches the tables" manual_is_fresh
    [[ ! -e .git ]] || check "a Windows checkout has the same bytes" line_ends_survive
    check "nothing that macOS is known to lack" suits_macos
    check "includes follow the layers" python3 tools/check_layers.py
    PYTHONPATH=tools check "each fault in the layers would be found" \
        quietly python3 -B tests/tools/test_check_layers.py
    check "clang-format" each_source '*.[ch]' "$clang_format" --dry-run --Werror \
        tests/package/*.cpp
    check "ShellCheck" each_source '*.sh' shellcheck dev .ci/run
    check "flake8" each_source '*.py' flake8
    check "Luacheck" quietly luacheck server --std lua51 --read-globals redis ARGV
    check "mypy" check_types
    check "ESLint, on the baseline" lint_javascript tests/bench/three-vrm
    check "ESLint, on the outside clients" lint_javascript tests/daemon/outside
    lint_web
}

# The analyzer's own budget, of 225,000 steps a function, takes longer than all other checks together.
dev_tidy() {
    need clang-tidy:clang-tidy jq:jq
    build_strictly
    check "clang-tidy" tidy "${1:-15000}"
}
