#!/bin/sh
# usage: route_kernels.sh LANEWISE_CC FLAG N LAUNCHER... COMPILER ARGUMENTS...
# Runs the command after N, whose launcher has N words. For a kernel file, LANEWISE_CC FLAG replaces COMPILER,
# and if that is GCC, the flags that only it knows are left out.
set -eu
lanewise_cc=$1 flag=$2 launcher_words=$3
shift 3

case " $* " in
    *" -DLANEWISE_KERNEL_FILE "*) ;;
    *) exec "$@" ;;
esac

case " $* " in
    *" -DLANEWISE_GCC_FLAGS "*) flags_are_gccs=true ;;
    *) flags_are_gccs=false ;;
esac

suits_clang() {
    case $1 in
        # What Clang makes of these calls into run-time libraries that GCC does not link.
        --coverage | -ftest-coverage | -fprofile-* | -fopenmp | -fsanitize=*) return 1 ;;
        -f* | -m* | -g?*) "$lanewise_cc" -Werror -fsyntax-only -x c++ /dev/null "$1" 2>/dev/null ;;
    esac
}

position=0
for word; do
    shift
    if [ "$position" -eq "$launcher_words" ]; then
        set -- "$@" "$lanewise_cc" "$flag"
    elif [ "$position" -lt "$launcher_words" ] || ! $flags_are_gccs || suits_clang "$word"; then
        set -- "$@" "$word"
    fi
    position=$((position + 1))
done
# ccache cannot tell from the name what kind of compiler this is, and must miss whenever its code changes.
export CCACHE_COMPILERTYPE=clang CCACHE_COMPILERCHECK=content
exec "$@"
