# The independent reference that the engine's tests compare with. Only `./dev test` creates it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - transformers=5.17.0
  - safetensors=0.8.0
  - numpy=2.5.4
