# shellcheck shell=bash

source tools/common.sh
source tools/web.sh

# Sets guest to the options for the user's own files, and assets to those that serve the mesh.
choose_guest() {
    guest=() assets=()
    (($# <= 2)) || die "usage: ./dev demo [AVATAR [CLIP]]"
    local file files=()
    for file in "$@"; do
        [[ $file == /* ]] || file=${called_from:-$PWD}/$file
        [[ -f $file ]] || die "there is no file $file"
        files+=("$file")
    done
    (($# > 0)) || return 0
    guest=(--avatar "${files[0]}")
    (($# == 1)) || guest+=(--clip "${files[1]}")

    # Under a plain name and alone, so that the rest of its folder stays private.
    mkdir "$scratch/assets"
    case $(tr '[:upper:]' '[:lower:]' <<<"$1") in
    *.vrm | *.glb) cp "${files[0]}" "$scratch/assets/avatar" ;;
    *.gltf) copy_gltf "${files[0]}" "$scratch/assets" ;;
    *) return 0 ;;
    esac
    guest+=(--model avatar)
    assets=(--assets "$scratch/assets")
}

# copy_gltf FILE FOLDER also takes the buffers and images that the file names.
copy_gltf() {
    local part
    cp "$1" "$2/avatar"
    while read -r part; do
        printf -v part '%b' "${part//%/\\x}"
        [[ $part != *..* && -f ${1%/*}/$part ]] || continue
        mkdir -p "$(dirname "$2/$part")"
        cp "${1%/*}/$part" "$2/$part"
    done < <(grep -oE '"uri"[[:space:]]*:[[:space:]]*"[^"]+' "$1" | cut -d '"' -f 4 | grep -v ^data:)
}

# With nobody to watch, two seconds show that the files play.
try_guest() {
    local status=0
    build/sinew demo --server "$server_url" --live "${guest[@]}" &
    sleep 2
    kill $! 2>/dev/null || true
    wait $! 2>/dev/null || status=$?
    ((status == 0 || status == 143)) && say "it plays; run this in a terminal to see it in a browser"
}

dev_demo() {
    local guest assets setsid
    setsid=$(command -v setsid) || true
    choose_guest "$@"
    dev_build
    [[ ! -t 1 ]] || dev_viewer build/viewer || say "the viewer could not be built"
    # In a session of its own, so that Ctrl-C reaches it only by way of our cleaning up.
    local server=(${setsid:+"$setsid"} build/sinewd "${assets[@]}") server_scheme=ws
    # On the usual port if that is free, so that a page which is open finds the next run too.
    server_port=7401 start_server "${server[@]}" &>/dev/null || start_server "${server[@]}"
    say "sinewd is listening on $server_url"
    (($# > 0)) || build/sinew demo --server "$server_url"
    if [[ -t 1 ]]; then
        printf '\nOpen %s/ to watch, shoot and tune. Ctrl-C ends it.\n' "${server_url/#ws/http}"
        build/sinew demo --server "$server_url" --live "${guest[@]}"
    elif (($# > 0)); then
        try_guest
    fi
    stop_server
}

dev_arena() {
    dev_build
    compile build client/examples/arena/arena
    start_server build/sinewd
    build/client/examples/arena/arena "$server_url" "$@"
    stop_server
}
