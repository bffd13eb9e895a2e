# Headers for tests/platforms/abi_test.py. Zig ships those of libc++, macOS's C library, musl and MinGW-w64.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - zig_impl_linux-64=0.15.2
