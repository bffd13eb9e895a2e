# Tools and libraries that build Lanewise. `./dev` creates this environment on first use.
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Compiler and build
  - clangxx=21.1.8
  - llvmdev=21.1.8
  - lld=21.1.8
  - sysroot_linux-64=2.28
  - cmake
  - ninja
  - ccache
  - zlib
  - libxml2-devel
  # NVIDIA, at build time only: libdevice, ptxas, and the disassembler behind `inspect --emit sass`
  - cuda-nvvm-tools=13.0
  - cuda-nvcc-tools=13.0
  - cuda-nvdisasm=13.0
  # Libraries
  - simdjson
  - nlohmann_json
  - pcre2
  - libutf8proc
  - libcurl
  - cpp-httplib
  - cli11
  - indicators
  - catch2
  # Lint
  - clang-tools=21.1.8
  - ruff
  - mypy
