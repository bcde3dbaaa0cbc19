# shellcheck shell=bash
# The Unity package, client/unity.
#
# To pack it, copy that folder, add the libraries, and run tools/unity/write_metas.py on the copy:
#
#   Plugins/Linux/x86_64/     libsinew.so   libsinew-assets.so   libsinew-client.so
#   Plugins/Windows/x86_64/   sinew.dll     sinew-assets.dll     sinew-client.dll
#
# Runtime/Native/Library.cs has those names. Unity ships only files that end in .so or .dll. The
# package loads libsinew first, so that the other two find it without a search path.

source tools/common.sh

unity_runtime=$PWD/client/unity/Runtime
unity_bindings=$unity_runtime/Native/Bindings.cs
unity_folder=$scratch/unity

write_bindings() {
    python3 -B tools/interfaces/csharp_bindings.py >"$scratch/Bindings.cs" &&
        cp "$scratch/Bindings.cs" "$unity_bindings"
}

bindings_are_fresh() {
    python3 -B tools/interfaces/csharp_bindings.py | diff -u "$unity_bindings" - ||
        { say "the C# bindings are stale: run ./dev baselines" && false; }
}

# compile_csharp OUTPUT ARGUMENT...
compile_csharp() {
    mcs -unsafe -optimize -warn:4 -warnaserror "-lib:$unity_folder" "-out:$unity_folder/$1" "${@:2}"
}

# The libraries lie as in a Plugins folder: under plain names, and on no search path.
gather_libraries() {
    mkdir -p "$unity_folder" &&
        cp build/core/libsinew.so build/client/assets/libsinew-assets.so \
            build/client/c/libsinew-client.so "$unity_folder"
}

# from_readme LANGUAGE FILE saves the README's code in that language.
from_readme() {
    sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p;}" client/unity/README.md >"$unity_folder/$2"
}

build_unity_tests() {
    gather_libraries && from_readme csharp Player.cs && from_readme json Readme.json &&
        (($(wc -l <"$unity_folder/Player.cs") < 30)) &&
        compile_csharp UnityEngine.dll -target:library tests/unity/engine/*.cs &&
        compile_csharp Sinew.Runtime.dll -target:library -r:UnityEngine.dll -define:ENABLE_IL2CPP \
            "-recurse:$unity_runtime/*.cs" &&
        compile_csharp Tests.exe -debug -r:UnityEngine.dll,Sinew.Runtime.dll tests/unity/*.cs \
            "$unity_folder/Player.cs"
}

layout_is_the_compilers() {
    mono "$unity_folder/Tests.exe" --layout >"$unity_folder/layout.c" &&
        cc -std=c11 -fsyntax-only -I{core,client/assets,client/c}/include "$unity_folder/layout.c"
}

run_unity_tests() {
    local counts sinew=$PWD/build/sinew
    start_server build/sinewd || die "the C# tests need a server"
    read -r -a counts < <(cd "$unity_folder" &&
        SINEW=$sinew SINEW_URL=$server_url LC_ALL=C.UTF-8 mono --debug Tests.exe "$@") &&
        [[ ${counts[*]} =~ ^[0-9]+\ [0-9]+\ [0-9]+$ ]] || counts=(0 1 0)
    stop_server || counts[1]=$((counts[1] + 1))
    tally "C# test cases, under Mono" "${counts[@]}"
}

# Unity compiles with Roslyn, which Debian lacks. Version 8 of its SDK also has the reference for
# .NET Standard 2.1. This runs the compiler alone, which restores no packages.
compiles_as_in_unity() {
    local sdk=$PWD/build-checks/dotnet
    if [[ ! -x $sdk/lib/dotnet/dotnet ]]; then
        say "installing the .NET SDK into $sdk"
        quietly micromamba create --yes --prefix "$sdk" --override-channels --channel conda-forge \
            dotnet-sdk=8 || return
    fi
    sdk=$sdk/lib/dotnet
    local analyzers=("$sdk"/sdk/*/Sdks/Microsoft.NET.Sdk/{analyzers,codestyle/cs}/*.dll)
    DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1 \
        "$sdk/dotnet" "$sdk"/sdk/*/Roslyn/bincore/csc.dll -nologo -noconfig -nostdlib -unsafe \
        -langversion:9 -warn:9999 -warnaserror -target:library "-out:$scratch/Roslyn.dll" \
        -define:ENABLE_IL2CPP,UNITY_2022_3_OR_NEWER "${analyzers[@]/#/-analyzer:}" \
        "-analyzerconfig:$PWD/tests/unity/analyzers.globalconfig" \
        "-r:$sdk/packs/NETStandard.Library.Ref/2.1.0/ref/netstandard2.1/netstandard.dll" \
        "-recurse:$unity_runtime/*.cs" tests/unity/engine/*.cs "$unity_folder/Player.cs"
}

dev_unity() {
    need clang:clang
    build_strictly
    check "the C# bindings match the headers" bindings_are_fresh
    check "the package's .meta files" quietly python3 -B tests/unity/test_metas.py
    check "the Unity package and its README compile" build_unity_tests
    [[ -f $unity_folder/Tests.exe ]] || return 0
    check "C# lays out each struct and enum as C does" layout_is_the_compilers
    run_unity_tests "$@"
    if command -v micromamba >/dev/null; then
        check "Roslyn and its analyzers, .NET Standard 2.1" compiles_as_in_unity
    else
        tally "Roslyn and its analyzers (needs micromamba)" 0 0 1
    fi
}

bench_unity() {
    local count in_c in_csharp
    compile build tests/bench/session
    gather_libraries
    compile_csharp Session.exe tests/bench/Session.cs "$unity_runtime"/{.,Native}/*.cs
    for count in 1 100 10000; do
        in_c=$(build/tests/bench/session tests/bench/springs "$count")
        in_csharp=$(mono "$unity_folder/Session.exe" tests/bench/springs "$count")
        awk -v n="$count" -v c="$in_c" -v s="$in_csharp" 'BEGIN {
            printf "a session of %d: %.2f us each in C, %.2f us in C#, %.2f times\n", n, c, s, s / c
        }'
    done
}
