# Reads compose.yaml in the tests.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - docker-compose=5.5.1
