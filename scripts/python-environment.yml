# Builds and checks the Python package. The module has the stable ABI, so it serves this Python and all later ones.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip=25.3
  - nanobind=2.12.0
  - scikit-build-core=1.1.1
  - numpy=2.5.4
