# shellcheck shell=bash disable=SC2154
# Configures and builds the checkout at $root with the tools of environment.yml.

# With no links, whether or not it exists.
whole_path() {
    if [[ -d $1 ]]; then
        (CDPATH='' cd -- "$1" && pwd -P)
    else
        local parent
        parent=$(whole_path "$(dirname -- "$1")")
        echo "${parent%/}/$(basename -- "$1")"
    fi
}

build=$(whole_path "${LANEWISE_BUILD:-$root/build}")
jobs=${LANEWISE_JOBS:-$(nproc 2>/dev/null || getconf _NPROCESSORS_ONLN)}

ccache_settings() {
    printf '%s\n' "CCACHE_DIR=$cache/ccache" "CCACHE_BASEDIR=$root" CCACHE_NOHASHDIR=1 CCACHE_COMPILERCHECK=content \
        CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1
}

python_environment() { environment python "$root/scripts/python-environment.yml"; }

use_tools() {
    if [[ $host == unsupported ]]; then
        say "this is $(uname -sm), and ./dev is for Linux on x86-64 or arm64 and macOS on arm64; on Windows, use dev.ps1"
        return 1
    fi
    tools=$(environment tools "$root/environment.yml")
    export PATH=$tools/bin:$PATH
    # Another activated environment must not leak its flags or packages into ours.
    unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS CMAKE_PREFIX_PATH PYTHONHOME PYTHONPATH
    export PYTHONDONTWRITEBYTECODE=1 PYTHONNOUSERSITE=1
    local setting
    while IFS= read -r setting; do export "${setting?}"; done < <(ccache_settings)
    if [[ -n ${LANEWISE_SHARED:-} ]]; then
        LANEWISE_SHARED=$(whole_path "$LANEWISE_SHARED")
    fi
}

# A precompiled header holds the checkout's path, so hashing it would make every other checkout miss the cache.
# With this file beside it ccache does not, and still hashes the text of each header that went into it.
share_precompiled_headers() {
    local header
    find "$1" -name cmake_pch.hxx | while IFS= read -r header; do
        [[ -e $header.pch.sum ]] || echo constant >"$header.pch.sum"
    done
}

configure() {
    local fresh=--fresh python
    # The Python package is built once some task has made its environment.
    python=$(environment_folder python "$root/scripts/python-environment.yml")
    if [[ -e $python/.whole ]]; then python+=/bin/python; else python=; fi
    if grep -qsxF "LANEWISE_TOOLS:PATH=$tools" "$build/CMakeCache.txt" &&
        grep -qxF "CMAKE_HOME_DIRECTORY:INTERNAL=$root" "$build/CMakeCache.txt"; then
        fresh=
    fi
    cmake ${fresh:+"$fresh"} -S "$root" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
        -DLANEWISE_TOOLS:PATH="$tools" -DLANEWISE_PYTHON="$python" \
        -DCMAKE_CXX_COMPILER_LAUNCHER="$tools/bin/ccache" >/dev/null
    share_precompiled_headers "$build"
}

build_targets() {
    configure
    ninja -C "$build" -j "$jobs" "$@" >&2
}

cross_environment() { environment cross "$root/scripts/cross-environment.yml"; }

# configure_for PLATFORM LIBRARIES FOLDER [CMAKE FLAGS]
configure_for() {
    cmake --fresh -S "$root" -B "$3" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=Release \
        --toolchain "$root/cmake/cross/$1.cmake" ${2:+"-DLANEWISE_CROSS_TOOLS=$2"} "${@:4}" \
        -DLANEWISE_TOOLS:PATH="$tools" -DLANEWISE_HOST_COMPILER="$build/bin/lanewise-cc" \
        -DCMAKE_CXX_COMPILER_LAUNCHER="$tools/bin/ccache" >/dev/null
}

# build_for PLATFORM LIBRARIES FOLDER [PROGRAMS], where PROGRAMS is a CMake list of source files.
build_for() {
    configure_for "$1" "$2" "$3" ${4+"-DLANEWISE_PROGRAMS=$4"}
    ninja -C "$3" -j "$jobs" >&2
}
