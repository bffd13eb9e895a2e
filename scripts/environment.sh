# shellcheck shell=bash
# Conda environments in the user's cache folder, each named by the hash of the file that describes it.
# An environment cannot be moved once made, so a marker written last says that it is whole.
# This and the other scripts that `dev` reads must suit macOS: bash 3.2, and no GNU flags.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/lanewise

case $(uname -sm) in
    "Linux x86_64") host=linux-64 ;;
    "Linux aarch64") host=linux-aarch64 ;;
    "Darwin arm64") host=osx-arm64 ;;
    *) host=unsupported ;;
esac

micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-$host

say() { printf 'dev: %s\n' "$*" >&2; }

# Prints the path of a conda-style package manager, downloading micromamba if there is none.
package_manager() {
    local name own=$cache/bin/micromamba
    for name in micromamba mamba conda "$own"; do
        command -v "$name" && return
    done
    say "found no micromamba, mamba or conda; downloading micromamba"
    mkdir -p "$cache/bin" || return
    if command -v curl >/dev/null; then
        curl --fail --location --retry 3 --progress-bar --output "$own.$$" "$micromamba_release"
    else
        wget --quiet --output-document "$own.$$" "$micromamba_release"
    fi && chmod +x "$own.$$" && mv "$own.$$" "$own" && echo "$own" && return
    rm -f "$own.$$"
    say "cannot download $micromamba_release; install micromamba, mamba or conda and try again"
    return 1
}

# Prints an environment file as it is for this host. environment.yml describes the selectors.
resolved_environment() {
    awk -v host="$host" '
        BEGIN { split(host, parts, "-") }
        match($0, /  # \[[a-z0-9 -]*\]$/) {
            wanted = " " substr($0, RSTART + 5, RLENGTH - 6) " "
            if (!index(wanted, " " host " ") && !index(wanted, " " parts[1] " ")) next
            $0 = substr($0, 1, RSTART - 1)
            sub(/^  # - /, "  - ")
        }
        { print }' "$1"
}

create_environment() {
    local prefix=$2 file=$2.yml manager
    manager=$(package_manager) || return
    say "creating $prefix from $1"
    rm -rf "$prefix"
    resolved_environment "$1" >"$file" || return
    case $manager in
        */micromamba) "$manager" create --yes --quiet --prefix "$prefix" --file "$file" ;;
        *) CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$manager" env create --quiet --prefix "$prefix" --file "$file" ;;
    esac && touch "$prefix/.whole"
}

sha256_of_input() { if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi; }

environment_folder() { echo "$cache/environments/$1-$(resolved_environment "$2" | sha256_of_input | cut -c 1-12)"; }

# lock_descriptor_9 [--nonblock] holds the lock until the caller closes that descriptor.
lock_descriptor_9() {
    if command -v flock >/dev/null; then
        flock "$@" 9
    else
        perl -MFcntl=:flock -e 'exit !flock(STDIN, LOCK_EX | (@ARGV ? LOCK_NB : 0))' -- "$@" <&9
    fi
}

# environment NAME FILE prints the folder of the environment that FILE describes, making it if need be.
environment() {
    local name=$1 file=$2 prefix
    prefix=$(environment_folder "$name" "$file")
    if [[ ! -e $prefix/.whole ]]; then
        mkdir -p "$cache/environments" || return
        (
            lock_descriptor_9 --nonblock ||
                { say "waiting for another run that is creating $prefix" && lock_descriptor_9; } || exit
            [[ -e $prefix/.whole ]] || create_environment "$file" "$prefix"
        ) 9>"$prefix.lock" >&2 || { say "cannot create the environment that $file describes" && return 1; }
    fi
    echo "$prefix"
}
