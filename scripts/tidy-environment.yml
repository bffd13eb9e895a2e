# clang-tidy for `./dev lint`. Unlike the compiler's own release, this one does not search system headers, and so is
# several times quicker.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.0  # Its built-in headers
