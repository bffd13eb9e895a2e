# The Binaryen that conda-forge's Emscripten depends on is too old to lower 64-bit memory to 32 bits.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - binaryen=121
