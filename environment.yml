# Tools and libraries that build Lanewise. `./dev` creates this environment on first use, and anew when this file changes.
# As it stands it is for linux-64. A line that ends in a list is only for those conda platforms or systems, where  # []
# the `dev` scripts also bring back an entry that is commented out. They hash the result.  # []
channels:
  - conda-forge
  - nodefaults
dependencies:
  # Compiler and build
  - clangxx=21.1.8
  - llvmdev=21.1.8
  - lld=21.1.8
  - compiler-rt=21.1.8
  - libstdcxx=16.2.0  # [linux]
  - libstdcxx-devel_linux-64=16.2.0  # [linux-64]
  - libgcc-devel_linux-64=16.2.0  # [linux-64]
  - sysroot_linux-64=2.28  # [linux-64]
  # - libstdcxx-devel_linux-aarch64=16.2.0  # [linux-aarch64]
  # - libgcc-devel_linux-aarch64=16.2.0  # [linux-aarch64]
  # - sysroot_linux-aarch64=2.28  # [linux-aarch64]
  # - libcxx-devel=21.1.8  # [osx]
  - cmake=4.3.3
  - ninja=1.13.2
  - ccache=4.14
  - zlib=1.3.2
  - libxml2-devel=2.15.4
  - python=3.11
  - patchelf=0.17.2  # [linux]
  - conda-package-handling=2.6.0  # [linux]
  # NVIDIA, at build time only: libdevice, ptxas, and the disassembler behind `inspect --emit sass`
  - cuda-nvvm-tools=13.0  # [linux win]
  - cuda-nvcc-tools=13.0  # [linux]
  - cuda-nvdisasm=13.0  # [linux]
  # WebGPU, with Mesa's software adapter for machines that have no GPU
  - wgpu-native=27.0.4.0
  - webgpu-headers=0.0.0.2024.11.12.bac5208
  - libvulkan-loader=1.4.357.0  # [linux]
  - mesa-lavapipe=26.1.6  # [linux]
  # Scenes, images and windows
  - draco=1.5.7
  - meshoptimizer=1.0.1
  - libtinyobjloader=2.0.0rc13  # [linux]
  - libpng=1.6.59
  - libjpeg-turbo=3.2.0
  - libwebp-base=1.6.0
  - glm=1.0.3
  - sdl3=3.4.18
  # Libraries
  - libboost-devel=1.91.0  # [linux]
  - simdjson=4.6.11
  - pcre2=10.47
  - libutf8proc=2.11.3
  - libcurl=8.20.0  # Later releases bring ICU, which is a third of the package
  - openssl=3.6.5
  - cpp-httplib=0.43.2  # [linux]
  - cli11=2.7.2  # [linux]
  - indicators=2.3
  - catch2=3.16.0  # [linux]
  # Lint
  - clang-tools=21.1.8
  - ruff=0.16.9
  - mypy=2.3.0  # [linux]
  - shellcheck=0.11.0  # [linux]
