# Headers and libraries to build for other platforms. The compiler and the linker are those of environment.yml.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gcc_impl_linux-aarch64=15.2.0
  - libstdcxx-devel_linux-aarch64=15.2.0
  - sysroot_linux-aarch64=2.28
  - gcc_impl_win-64=15.2.0
  - libstdcxx-devel_win-64=15.2.0
