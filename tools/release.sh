# shellcheck shell=bash
# Builds from the last commit as a stranger would: too slow for ./dev test.

source tools/package.sh

archive_works() {
    local source=$scratch/archive
    rm -rf build/meson-dist && mkdir "$source" &&
        quietly meson dist -C build --no-tests --allow-dirty &&
        tar -xf build/meson-dist/sinew-*.tar.xz -C "$source" --strip-components 1 &&
        configure_all "$source/build" "$source" -Dbuildtype=plain -Dtests=disabled &&
        compile "$source/build" && install_from "$source/build" &&
        rm -rf "$source" && shared_libraries_work
}

# build_game FOLDER [MESON_OPTION...] lets Meson fetch Sinew through git.
build_game() {
    local game=$1
    shift
    cp -R tests/package/game "$game" &&
        cp client/examples/{hello,in_process}.c "$game" && mkdir "$game/subprojects" &&
        printf '%s\n' '[wrap-git]' "url = file://$PWD" "revision = $(git rev-parse HEAD)" \
            '[provide]' 'dependency_names = sinew, sinew-client, sinew-assets' \
            >"$game/subprojects/sinew.wrap" &&
        configure "$game/build" "$game" -Dbuildtype=plain --force-fallback-for=sinew "$@" &&
        compile "$game/build"
}

subproject_works() {
    build_game "$scratch/game" -Dsinew:server=disabled -Dsinew:default_library=static &&
        quietly "$scratch/game/build/in_process" && walks "$scratch/game/build/hello"
}

# pkg-config is shown only two packages; Meson would find OpenSSL without it. The others' headers
# are still there, so ninja is asked whether any was read.
libraries_need_little() {
    local game=$scratch/small-game package
    mkdir "$scratch/pkgconfig" || return
    for package in cglm libprotobuf-c; do
        cp "$(pkg-config --variable=pcfiledir "$package")/$package.pc" "$scratch/pkgconfig" ||
            return
    done
    PKG_CONFIG_LIBDIR=$scratch/pkgconfig CMAKE=false build_game "$game" \
        -Dsinew:tls=disabled -Dsinew:websocket=disabled &&
        quietly "$game/build/in_process" &&
        objdump -p "$game"/build/subprojects/sinew/client/c/libsinew-client.so |
        awk '$1 == "NEEDED" && $2 !~ /^lib(sinew|protobuf-c|m|c)\.so/' |
            refuse_any "libsinew-client needs" &&
        ninja -C "$game/build" -t deps |
        awk '/\/(uv\.h|openssl|hiredis|wslay|http_parser|llhttp|jansson)/ && !seen[$0]++' |
            refuse_any "the build read"
}

dev_release() {
    need git:git xz:xz-utils
    dev_build
    archive_works || die "could not build and run a program from the archive"
    tally "a program, from meson dist's archive" 1 0
    check "a game, with Sinew as a subproject" subproject_works
    check "the same, with only cglm and protobuf-c" libraries_need_little
}
