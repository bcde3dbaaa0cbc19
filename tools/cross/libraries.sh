# shellcheck shell=bash
# Builds the libraries that Sinew links as static archives, from Debian's sources. Debian has none
# for Windows or WebAssembly, and its own archives for Linux cannot go into a shared library.

source tools/common.sh

foreign=$PWD/build-checks/foreign
decoder_sources=(jansson zlib protobuf-c meshoptimizer)
foreign_sources=("${decoder_sources[@]}" openssl wslay http-parser)

# A cross compiler must see cglm's headers without this machine's others.
isolate_cglm() {
    mkdir -p "$foreign/include" &&
        ln -sfn "$(pkg-config --variable=includedir cglm)/cglm" "$foreign/include/cglm"
}

# fetch_sources PACKAGE..., with Debian's security patches. apt gets lists of its own for this, which
# needs no root and leaves the system's alone.
fetch_sources() {
    local work=$scratch/apt name release missing=()
    for name in "$@"; do
        [[ -d $foreign/sources/$name ]] || missing+=("$name")
    done
    ((${#missing[@]} > 0)) || return 0
    say "fetching the sources of ${missing[*]} with apt-get"
    local apt=(apt-get -o "Dir::Etc::SourceList=$work/sources.list" -o "Dir::Etc::SourceParts=-"
        -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache")
    release=$(sed -n 's/^VERSION_CODENAME=//p' /etc/os-release)
    mkdir -p "$work"/{lists/partial,cache,sources} "$foreign/sources" || return
    # shellcheck disable=SC2016 # These are apt's own placeholders.
    apt-get indextargets --no-release-info --format 'deb-src $(REPO_URI) $(RELEASE) main' \
        'Component: main' | grep -E " $release(-security)? " | sort -u >"$work/sources.list" &&
        quietly "${apt[@]}" update &&
        (cd "$work" && quietly "${apt[@]}" source --download-only "${missing[@]}") || return
    for name in "${missing[@]}"; do
        quietly dpkg-source --no-copy -x "$work/$name"_*.dsc "$work/sources/$name" &&
            mv "$work/sources/$name" "$foreign/sources" || return
    done
}

# The functions below build into $prefix, with the array $compiler and the programs whose names
# begin with $tools.

# archive NAME COMPILER_ARGUMENT...
archive() {
    local objects
    objects=$(mktemp -d "$scratch/objects.XXXXXX")
    (cd "$objects" && "${compiler[@]}" -c -w -DNDEBUG "-I$prefix/include" "${@:2}" &&
        "${tools}ar" rcs "$prefix/lib/lib$1.a" ./*.o)
}

# describe NAME VERSION LINKER_ARGUMENTS is for pkg-config.
describe() {
    printf 'Name: %s\nDescription:\nVersion: %s\nLibs: -L%s %s\n' "$1" "$2" "$prefix/lib" "$3" \
        >"$prefix/lib/pkgconfig/$1.pc"
}

version_of() {
    dpkg-parsechangelog -l "$foreign/sources/$1/debian/changelog" -S Version |
        sed 's/^.*://; s/-.*//'
}

# build_decoders JANSSON_MACRO... Two public headers, here and below, come from their libraries' own
# builds; Debian's serve, since they suit any system.
build_decoders() {
    local from=$foreign/sources
    mkdir -p "$prefix/include/protobuf-c" &&
        cp "$from"/{jansson/src/jansson.h,zlib/zlib.h,zlib/zconf.h} \
            "$from/meshoptimizer/src/meshoptimizer.h" /usr/include/jansson_config.h \
            "$prefix/include" &&
        cp "$from/protobuf-c/protobuf-c/protobuf-c.h" "$prefix/include/protobuf-c" &&
        printf '#define %s 1\n' HAVE_{STDINT,UNISTD,SYS_TIME,SYS_TYPES}_H HAVE_GETTIMEOFDAY "$@" \
            >"$prefix/include/jansson_private_config.h" &&
        archive jansson -DHAVE_CONFIG_H -D__USE_MINGW_ANSI_STDIO "$from"/jansson/src/*.c &&
        archive z -DNO_GZIP "$from"/zlib/{adler32,inffast,inflate,inftrees,uncompr,zutil}.c &&
        archive protobuf-c "$from/protobuf-c/protobuf-c/protobuf-c.c" &&
        archive meshoptimizer -fno-exceptions -fno-threadsafe-statics \
            "$from"/meshoptimizer/src/{indexcodec,vertexcodec,vertexfilter}.cpp &&
        describe jansson "$(version_of jansson)" -ljansson &&
        describe zlib "$(version_of zlib)" -lz &&
        describe libprotobuf-c "$(version_of protobuf-c)" -lprotobuf-c
}

# build_small_libraries BYTE_ORDER_HEADER
build_small_libraries() {
    local from=$foreign/sources
    build_decoders HAVE_{FCNTL,SCHED,SYS_STAT}_H HAVE_{ATOMIC_BUILTINS,OPEN,CLOSE,READ,GETPID} \
        USE_{URANDOM,WINDOWS_CRYPTOAPI} &&
        mkdir -p "$prefix/include/wslay" &&
        cp "$from/http-parser/http_parser.h" "$prefix/include" &&
        cp /usr/include/wslay/wslayver.h "$from/wslay/lib/includes/wslay/wslay.h" \
            "$prefix/include/wslay" &&
        archive wslay "-DHAVE_$1" "$from"/wslay/lib/*.c &&
        archive http_parser "$from/http-parser/http_parser.c"
}

# print_machine_file COMPILER_ARGUMENTS LINKER_ARGUMENTS gives $prefix to Meson.
print_machine_file() {
    cat <<END
[binaries]
pkgconfig = 'pkg-config'

[properties]
pkg_config_libdir = '$prefix/lib/pkgconfig'

[built-in options]
c_args = ['-isystem', '$prefix/include', $1]
c_link_args = ['-L$prefix/lib', $2]

[project options]
cglm_include = '$foreign/include'
END
}

# build_openssl TARGET SYSTEM_LIBRARIES keeps what TLS, DTLS and tokens use. It
# reads no settings and loads no module from a player's machine. Its hot loops are assembly.
build_openssl() {
    cp -r "$foreign/sources/openssl" "$scratch/openssl-$1" && cd "$scratch/openssl-$1" &&
        ./Configure "$1" "--cross-compile-prefix=$tools" --openssldir=/etc/ssl CC=gcc \
            CFLAGS='-O1 -pipe -w' \
            no-{shared,tests,makedepend,module,dso,engine,legacy,deprecated,autoload-config} \
            no-{ui-console,async,comp,cmp,cms,ct,ocsp,ts,srp,srtp,nextprotoneg,rfc3779} \
            no-{aria,bf,blake2,camellia,cast,cmac,des,dh,dsa,ec2m,gost,idea,md4,mdc2,ocb} \
            no-{rc2,rc4,rmd160,scrypt,seed,siphash,siv,sm2,sm3,sm4,whirlpool} &&
        make -s -j "$(nproc)" build_generated || return
    # Most of the time would go to reading windows.h, in each of 700 files.
    local precompiled=
    if [[ $1 == mingw64 ]]; then
        printf '#include <%s.h>\n' winsock2 ws2tcpip windows stdio stdlib string time >common.h
        # shellcheck disable=SC2016 # These are make's variables.
        make --eval 'common.h.gch: ; $(CC) $(LIB_CFLAGS) $(LIB_CPPFLAGS) common.h' \
            common.h.gch || return
        precompiled='-include common.h'
    fi
    make -s -j "$(nproc)" "CPPFLAGS=$precompiled" libssl.a libcrypto.a &&
        cp libssl.a libcrypto.a "$prefix/lib" && cp -r include/openssl "$prefix/include" &&
        describe libcrypto "$(version_of openssl)" "-lcrypto $2" &&
        describe libssl "$(version_of openssl)" "-lssl -lcrypto $2"
}

# build_libraries linux|windows makes $foreign/SYSTEM.ini, which gives them to Meson.
build_libraries() {
    local prefix=$foreign/$1 tools='' target=linux-x86_64 system_libraries=-pthread
    local sockets=ARPA_INET_H compiler_arguments='' linker_arguments="'-Wl,--exclude-libs,ALL'"
    if [[ $1 == windows ]]; then
        tools=x86_64-w64-mingw32- target=mingw64 system_libraries='-lws2_32 -lcrypt32'
        sockets=WINSOCK2_H compiler_arguments="'-Wno-float-conversion'" linker_arguments=
    fi
    local compiler=("${tools}gcc" -O2 -fPIC)
    isolate_cglm && fetch_sources "${foreign_sources[@]}" || return
    [[ $prefix.ini -nt ${BASH_SOURCE[0]} ]] && return
    say "building those libraries for $1, which takes a minute the first time"
    rm -rf "$prefix" && mkdir -p "$prefix/lib/pkgconfig" &&
        quietly build_small_libraries "$sockets" &&
        (quietly build_openssl "$target" "$system_libraries") &&
        print_machine_file "$compiler_arguments" "$linker_arguments" >"$prefix.ini"
}

# print_licences FILE... gives Sinew's, those files of the sources, and cglm's.
print_licences() {
    local file
    printf '==== Sinew ====\n\n' && cat LICENSE || return
    for file in jansson/LICENSE zlib/LICENSE protobuf-c/LICENSE meshoptimizer/LICENSE.md "$@"; do
        printf '\n==== %s %s ====\n\n' "${file%/*}" "$(version_of "${file%/*}")" &&
            cat "$foreign/sources/$file" || return
    done
    printf '\n==== cglm ====\n\n' && cat /usr/share/doc/libcglm-dev/copyright
}

# Of Sinew, and of all that the builds from these libraries hold.
print_notices() {
    print_licences openssl/LICENSE.txt wslay/COPYING http-parser/LICENSE-MIT &&
        printf "\n==== MinGW-w64's runtime, on Windows only ====\n\n" &&
        cat /usr/share/doc/mingw-w64-common/copyright
}
