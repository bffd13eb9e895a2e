#!/bin/sh
# usage: route_kernels.sh LANEWISE_CC FLAG N LAUNCHER... COMPILER ARGUMENTS...
# Runs the command after N, whose launcher has N words. For a kernel file, LANEWISE_CC FLAG replaces COMPILER.
set -eu
lanewise_cc=$1 flag=$2 launcher_words=$3
shift 3

case " $* " in
    *" -DLANEWISE_KERNEL_FILE "*) ;;
    *) exec "$@" ;;
esac

position=0
for word; do
    shift
    if [ "$position" -eq "$launcher_words" ]; then
        set -- "$@" "$lanewise_cc" "$flag"
    else
        set -- "$@" "$word"
    fi
    position=$((position + 1))
done
# ccache cannot tell from the name what kind of compiler this is, and must miss whenever its code changes.
export CCACHE_COMPILERTYPE=clang CCACHE_COMPILERCHECK=content
exec "$@"
