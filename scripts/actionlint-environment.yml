# Reads .github/workflows/ in the tests.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - actionlint=1.7.12
