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

# configure_web PROGRAMS BLOCKING_PROGRAMS, which are CMake lists of source files.
configure_web() {
    local libraries
    libraries=$(web_tools)
    configure_for web "$libraries" "$build/cross/web" -DLANEWISE_SITE="$build/web" -DLANEWISE_PROGRAMS="$1" \
        -DLANEWISE_BLOCKING_PROGRAMS="$2"
}

task_web() {
    local port='' list=0 lists=('' '') target=site folder=$build/web
    while (($# > 0)); do
        case $1 in
            --serve)
                port=8000
                if [[ ${2:-} =~ ^[0-9]+$ ]]; then port=$2 && shift; fi
                ;;
            --blocking) list=1 ;;
            -*) bad_usage "web has no flag '$1'" ;;
            *)
                [[ -f $1 ]] || bad_usage "there is no file '$1'"
                lists[list]+="$(realpath -- "$1");"
                target=programs folder=$build/cross/web/bin
                ;;
        esac
        shift
    done
    build_targets lanewise-cc
    configure_web "${lists[0]%;}" "${lists[1]%;}"
    ninja -C "$build/cross/web" -j "$jobs" "$target" >&2
    echo "$folder"
    [[ -z $port ]] || exec python -u -m http.server --bind 127.0.0.1 --directory "$folder" "$port"
}
