#!/bin/sh
# usage: runtime_files.sh PREFIX FOLDER
# Copies from an installation what runs models on cuda and cpu: the command and its shared libraries.
set -eu
mkdir -p "$2/bin" "$2/lib/lanewise"
cp "$1/bin/lanewise" "$2/bin/"
cp "$1"/lib/lanewise/*.so* "$2/lib/lanewise/"
