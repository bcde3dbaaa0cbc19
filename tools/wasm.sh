# shellcheck shell=bash
# The three libraries as one WebAssembly module, for the web SDK.

source tools/common.sh
source tools/cross/libraries.sh

wasm_build=build-checks/wasm32
wasm_modules=build-checks/wasm
wasm_packages=(cc:gcc libc6-dev meson:meson dpkg-dev ninja:ninja-build pkg-config:pkgconf xz-utils
    libcglm-dev libjansson-dev protobuf-c-compiler clang:clang llvm-ar:llvm wasm-ld:lld wasi-libc
    libclang-rt-dev-wasm32 lzma-dev wasm-opt:binaryen)

build_wasm_libraries() {
    local prefix=$foreign/wasm32 tools=llvm- compiler=(clang --target=wasm32-wasi -Oz -flto)
    isolate_cglm && fetch_sources "${decoder_sources[@]}" || return
    [[ $prefix.ini -nt tools/cross/libraries.sh && $prefix.ini -nt tools/wasm.sh ]] && return
    rm -rf "$prefix" "$wasm_build" && mkdir -p "$prefix/lib/pkgconfig" &&
        quietly build_decoders && cp /usr/include/lzma/{LzmaDec,Types}.h "$prefix/include" &&
        quietly archive lzma_decoder -D_LZMA_SIZE_OPT /usr/include/lzma/LzmaDec.c &&
        print_machine_file '' '' >"$prefix.ini"
}

print_wasm_licences() {
    print_licences && printf '\n==== wasi-libc ====\n\n' && cat /usr/share/doc/wasi-libc/copyright
}

# finish_wasm TARGET. The lowest addresses are the far end of the stack.
finish_wasm() {
    local finished
    finished=$wasm_modules/$(basename "$1" .wasm).wasm
    [[ $finished -nt $wasm_build/$1 ]] ||
        wasm-opt --flatten --rereloop -Oz -Oz --low-memory-unused \
            --enable-{simd,sign-ext,nontrapping-float-to-int,bulk-memory} \
            "$wasm_build/$1" -o "$finished"
}

# build_wasm [TARGET...] fills $wasm_modules. It optimises for size, but for the vector kernels.
build_wasm() {
    local target targets=(client/web/wasm/{sinew,unpack}.wasm "$@")
    need "${wasm_packages[@]}"
    build_wasm_libraries || return
    [[ -f $wasm_build/build.ninja ]] ||
        configure "$wasm_build" --cross-file tools/cross/wasm32.ini \
            --cross-file "$foreign/wasm32.ini" -Doptimization=s -Db_lto=true -Dwerror=true \
            -D{client,assets,meshopt}=enabled -D{server,tests,tls,websocket}=disabled || return
    compile "$wasm_build" "${targets[@]}" && mkdir -p "$wasm_modules" || return
    for target in "${targets[@]}"; do
        finish_wasm "$target" || return
    done
    print_wasm_licences >"$wasm_modules/licences.txt"
}
