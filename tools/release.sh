# shellcheck shell=bash
# Builds from the last commit as a stranger would: too slow for .ci/run.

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

# Debian 12 has llhttp only as sources for Node's use, so every other build takes http-parser.
install_llhttp() {
    mkdir "$1" && (cd "$1" && cc -c -fPIC -I/usr/share/include/llhttp /usr/share/llhttp/*.c) &&
        ar rcs "$1/libllhttp.a" "$1"/*.o &&
        printf '%s\n' 'Name: libllhttp' 'Description: An HTTP parser' 'Version: 8' \
            'Cflags: -isystem /usr/share/include/llhttp' "Libs: -L$1 -lllhttp" >"$1/libllhttp.pc"
}

llhttp_works() {
    local folder=$scratch/with-llhttp
    install_llhttp "$scratch/llhttp" &&
        PKG_CONFIG_PATH=$scratch/llhttp configure_all "$folder" -Dbuildtype=plain -Dwerror=true \
            -Dtests=enabled &&
        quietly meson test -C "$folder" --print-errorlogs proto/web daemon/files daemon/outsiders &&
        [[ $(nm "$folder/sinewd") == *llhttp_execute* ]]
}

dev_release() {
    need git:git xz:xz-utils node-llhttp
    need_test_programs
    dev_build
    archive_works || die "could not build and run a program from the archive"
    tally "a program, from meson dist's archive" 1 0
    check "a game, with Sinew as a subproject" subproject_works
    check "the same, with only cglm and protobuf-c" libraries_need_little
    check "HTTP and WebSockets, with llhttp" llhttp_works
}
