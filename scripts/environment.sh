# shellcheck shell=bash
# Conda environments in the user's cache folder, each named by the hash of the file that describes it.
# An environment cannot be moved once made, so a marker written last says that it is whole.

cache=${XDG_CACHE_HOME:-$HOME/.cache}/lanewise

micromamba_release=https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0/micromamba-linux-64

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

create_environment() {
    local file=$1 prefix=$2 manager
    manager=$(package_manager) || return
    say "creating $prefix from $file"
    rm -rf "$prefix"
    case $manager in
        */micromamba) "$manager" create --yes --quiet --prefix "$prefix" --file "$file" ;;
        *) CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true "$manager" env create --quiet --prefix "$prefix" --file "$file" ;;
    esac && touch "$prefix/.whole"
}

environment_folder() { echo "$cache/environments/$1-$(sha256sum <"$2" | cut -c 1-12)"; }

# environment NAME FILE prints the folder of the environment that FILE describes, making it if need be.
environment() {
    local name=$1 file=$2 prefix
    prefix=$(environment_folder "$name" "$file")
    if [[ ! -e $prefix/.whole ]]; then
        mkdir -p "$cache/environments" || return
        (
            flock --nonblock 9 || { say "waiting for another run that is creating $prefix" && flock 9; } || exit
            [[ -e $prefix/.whole ]] || create_environment "$file" "$prefix"
        ) 9>"$prefix.lock" >&2 || { say "cannot create the environment that $file describes" && return 1; }
    fi
    echo "$prefix"
}
