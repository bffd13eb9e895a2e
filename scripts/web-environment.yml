# Emscripten, for `./dev web`. Its Clang is of the release in environment.yml, whose LLVM reads the bitcode.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - emscripten=4.0.9
  - clangxx=21.1.8
  - python=3.11
