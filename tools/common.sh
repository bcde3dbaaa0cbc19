# shellcheck shell=bash
# What every command of ./dev shares: packages, builds, a server, cleaning up and counting.

[[ $(type -t say) != function ]] || return 0 # Already loaded.

# Before 4.4, bash takes an empty array for an unset variable. macOS has 3.2.
((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] >= 404)) || set +u

say() {
    printf 'dev: %s\n' "$*" >&2
}

die() {
    say "$@"
    exit 1
}

# ---- Cleaning up ----

scratch=$(mktemp -d)
server_pid=
beside=()

# run_beside NAME COMMAND... runs until the end, and logs to $scratch/NAME.log.
run_beside() {
    "${@:2}" >"$scratch/$1.log" 2>&1 &
    beside=($! "${beside[@]}")
}

# The newest first, since it may need the others in order to stop.
stop_those_beside() {
    local pid
    for pid in "${beside[@]}"; do
        kill "$pid" 2>/dev/null || true
        wait "$pid" || true
    done
    beside=()
}

clean_up() {
    stop_server || true
    stop_those_beside
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 129' HUP
trap 'exit 130' INT
trap 'exit 143' TERM

# ---- Packages ----

# Without dpkg-dev, Meson would install into lib64, where Debian does not look.
build_packages=(cc:gcc libc6-dev meson:meson dpkg-dev ninja:ninja-build pkg-config:pkgconf
    libcglm-dev libjansson-dev libuv1-dev libprotobuf-c-dev protobuf-c-compiler libssl-dev
    libwslay-dev libhttp-parser-dev libhiredis-dev zlib1g-dev libmeshoptimizer-dev)
example_packages=(protoc:protobuf-compiler python3-protobuf nanopb libnanopb-dev mcs:mono-mcs)
test_packages=("${build_packages[@]}" "${example_packages[@]}" libcmocka-dev
    python3:python3 nm:binutils openssl:openssl assimp-testmodels jsonschema:python3-jsonschema
    jq:jq)

# Each argument is a Debian package, or PROGRAM:PACKAGE if any PROGRAM on the path will do.
need() {
    local wanted missing=() as_root=()
    for wanted in "$@"; do
        if [[ $wanted == *:* ]]; then
            command -v "${wanted%:*}" >/dev/null && continue
        elif [[ $(dpkg-query -W -f '${db:Status-Status}' "$wanted" 2>/dev/null) == installed* ]]; then
            continue
        fi
        [[ " ${missing[*]-} " == *" ${wanted#*:} "* ]] || missing+=("${wanted#*:}")
    done
    ((${#missing[@]} > 0)) || return 0

    if ! command -v apt-get >/dev/null; then
        say "this system has no apt-get, so nothing is installed for you. If what follows fails,"
        say "install its equivalents of these Debian packages: ${missing[*]}"
        return 0
    fi
    if ((EUID != 0)); then
        command -v sudo >/dev/null ||
            die "there is no sudo here; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "installing ${as_root[*]:+with sudo: }${missing[*]}"
    # One stale source fails the update, yet the packages may well come from the others.
    "${as_root[@]}" apt-get update -qq || true
    quietly "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=300 "${missing[@]}" ||
        die "could not install ${missing[*]}"
}

# Installs what a folder's lock file names, unless that has been done since it changed.
need_node_modules() {
    need node:nodejs npm:npm
    [[ $1/node_modules/.package-lock.json -nt $1/package-lock.json ]] && return
    say "installing the npm packages of $1"
    quietly npm ci --prefix "$1" --ignore-scripts --no-audit --no-fund
}

# need_unpacked PROGRAM:PACKAGE is for a package that would start a service if it were installed.
unpacked=$PWD/build-checks/unpacked
need_unpacked() {
    local program=${1%:*} package=${1#*:}
    ! PATH=$unpacked/usr/bin:$PATH command -v "$program" >/dev/null || return 0
    command -v apt-get >/dev/null || return 0
    # Its shared libraries, whose names change from one release to the next.
    # shellcheck disable=SC2046 # Each word is a package.
    need $(apt-cache depends "$package" | awk '$1 == "Depends:" && $2 ~ /^lib/ && $2 !~ /^libjs-/ {
        print $2 }')
    say "unpacking $package into $unpacked"
    mkdir -p "$unpacked" &&
        (cd "$scratch" && quietly apt-get download "$package") &&
        dpkg-deb -x "$scratch/$package"_*.deb "$unpacked"
}

# Debian's redis-server and haproxy, likewise. redis-tools has the first under another name.
need_cluster_programs() {
    export PATH=$PATH:/usr/sbin:$unpacked/usr/bin:$unpacked/usr/sbin
    if ! command -v redis-server >/dev/null; then
        need redis-check-rdb:redis-tools
        local program
        if program=$(command -v redis-check-rdb); then
            mkdir -p "$unpacked/usr/bin"
            ln -sf "$program" "$unpacked/usr/bin/redis-server"
        fi
    fi
    need_unpacked haproxy:haproxy
}

# ---- Building ----

# Shows a command's output only if it fails.
quietly() {
    local log status=0
    log=$(mktemp "$scratch/log.XXXXXX")
    "$@" >"$log" 2>&1 || status=$?
    ((status == 0)) || cat "$log" >&2
    return "$status"
}

# configure FOLDER MESON_OPTION... sets a build up with those options alone, and keeps its objects.
# --reconfigure would keep an earlier command's options, and the news that a header was missing
# before its package was installed.
configure() {
    rm -rf "$1/meson-private"
    quietly meson setup "$@"
}

# The same with every part, so that a missing library is an error and not a smaller build.
configure_all() {
    configure "$@" -Dassets=enabled -Dclient=enabled -Dserver=enabled -Dmeshopt=enabled
}

# compile FOLDER [TARGET...] shows progress on a terminal, and elsewhere only faults.
compile() {
    local folder=$1
    shift
    if [[ -t 2 ]]; then
        ninja -C "$folder" "$@" >&2
    else
        quietly ninja -C "$folder" "$@"
    fi
}

# Every check sets build/ up like this, so that going from one to another compiles nothing again.
configure_strictly() {
    configure_all build -Dwerror=true -Dtests=enabled
}

# Once in each run, since most checks start from it. Nothing can be checked if it fails.
build_strictly() {
    [[ -z ${built_strictly-} ]] || return 0
    need "${test_packages[@]}"
    if configure_strictly && compile build all meson-test-prereq; then
        built_strictly=true
        tally "build, with warnings as errors" 1 0
    else
        tally "build, with warnings as errors" 0 1
        finish_tally
        exit 1
    fi
}

dev_build() {
    need "${build_packages[@]}"
    say "building in $PWD/build"
    configure_all build && compile build sinew sinewd client/examples/hello
}

dev_docs() {
    need "${test_packages[@]}"
    configure_strictly
    compile build sinew
    build/sinew describe --markdown >"$scratch/modifiers.md"
    cp "$scratch/modifiers.md" docs/modifiers.md
}

# ---- A server ----

# start_server COMMAND... runs that sinewd on a free loopback port, and sets server_url.
start_server() {
    local ready=$scratch/ready line
    rm -f "$ready" && mkfifo "$ready" || return
    "$@" --listen "${server_scheme:-tcp}://127.0.0.1:${server_port:-0}" >"$ready" 2>"$scratch/sinewd.log" &
    server_pid=$!
    exec 9<"$ready"
    if ! read -r -t 30 -u 9 line || [[ $line != "listening on "* ]]; then
        say "$* did not start"
        stop_server
        return 1
    fi
    # shellcheck disable=SC2034 # For the other files.
    server_url=${line#listening on }
}

# Fails, and shows the server's log, unless it ends cleanly.
stop_server() {
    [[ -n $server_pid ]] || return 0
    local pid=$server_pid status=0
    server_pid=
    kill "$pid" 2>/dev/null || true
    wait "$pid" || status=$?
    exec 9<&-
    ((status == 0)) || cat "$scratch/sinewd.log" >&2
    return "$status"
}

# ---- Counting ----

# .ci/run lends its own file, so as to give one total for all the commands that it runs.
tallies=${DEV_TALLIES:-$scratch/tallies}
unset DEV_TALLIES
tallied_at=$SECONDS

# tally NAME PASSED FAILED [SKIPPED]
tally() {
    printf '%-46s %4d ok %3d not ok %3d skipped %4d s\n' "$1" "$2" "$3" "${4:-0}" \
        $((SECONDS - tallied_at)) | tee -a "$tallies"
    tallied_at=$SECONDS
}

# check NAME COMMAND... counts as one result. set -e does not reach inside, so chain steps with &&.
check() {
    local name=$1
    shift
    if "$@"; then
        tally "$name" 1 0
    else
        tally "$name" 0 1
    fi
}

finish_tally() {
    [[ $tallies == "$scratch/tallies" && -f $tallies ]] || return 0
    awk '{ passed += $(NF - 8); failed += $(NF - 6) }
        $(NF - 6) > 0 { failures = failures $0 "\n" }
        END {
            if (failed) printf "\nFailed:\n%s", failures
            printf "\n%d passed, %d failed\n", passed, failed
            exit failed > 0
        }' "$tallies"
}
