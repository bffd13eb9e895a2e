# shellcheck shell=bash disable=SC2154
# Builds for browsers. The tools' Clang compiles; Emscripten gives the C and C++ libraries, and links.

# Prints a folder with `em++`, which needs no other set-up, and with the `sysroot` that it fills as it links.
web_tools() {
    local emscripten binaryen folder
    emscripten=$(environment web "$root/scripts/web-environment.yml")
    binaryen=$(environment binaryen "$root/scripts/binaryen-environment.yml")
    folder=$cache/emscripten/$(basename "$emscripten")-$(basename "$binaryen")
    if [[ ! -e $folder/em++ ]]; then
        mkdir -p "$folder"
        EM_CACHE=$folder "$emscripten/bin/python" "$emscripten/bin/embuilder" build sysroot >&2
        # shellcheck disable=SC2016
        printf '#!/usr/bin/env bash\nEM_CACHE=%q EM_BINARYEN_ROOT=%q PATH=%q:$PATH exec em++ "$@"\n' \
            "$folder" "$binaryen" "$emscripten/bin" >"$folder/em++.$$"
        chmod +x "$folder/em++.$$"
        mv "$folder/em++.$$" "$folder/em++"
    fi
    echo "$folder"
}

task_web() {
    local libraries
    libraries=$(web_tools)
    build_targets lanewise-cc
    build_for web "$libraries" "$build/cross/web" ""
}
