# shellcheck shell=bash
# Builds with other compilers and for other machines.

source tools/common.sh
source tools/cross/libraries.sh

determinism_packages=("${build_packages[@]}" clang:clang gcc-aarch64-linux-gnu libc6-dev-arm64-cross
    qemu-user)

# golden_hash_holds NAME [MESON_OPTION...] runs the program through $emulator, if that is set.
golden_hash_holds() {
    local folder=build-checks/$1
    shift
    isolate_cglm &&
        configure "$folder" -Dwerror=true -Dtests=disabled -Dclient=disabled -Dserver=disabled \
            -Dassets=disabled "-Dcglm_include=$foreign/include" "$@" &&
        compile "$folder" test_golden &&
        ${emulator:+"$emulator"} "$folder/test_golden"
}

# ./dev web checks the hashes of WebAssembly.
dev_determinism() {
    need "${determinism_packages[@]}"
    local variant
    build_strictly
    check "the golden hash, the usual build (gcc -O3)" build/test_golden
    for variant in gcc-O0 clang-O3; do
        CC=${variant%-O*} check "the golden hash, ${variant/-/ -}" \
            golden_hash_holds "$variant" "-Doptimization=${variant#*-O}"
    done
    emulator=qemu-aarch64 QEMU_LD_PREFIX=/usr/aarch64-linux-gnu check "the golden hash, aarch64" \
        golden_hash_holds aarch64 --cross-file tools/cross/aarch64.ini
    check "Clang takes the NEON kernel, as on a Mac" clang --target=aarch64-linux-gnu \
        -fsyntax-only -D{SINEW_LANES_NEON,__ARM_NEON__} -Icore{,/include} "-I$foreign/include" \
        core/modifiers/spring_chain/kernel.c
}
