# The independent references that the tests compare with. Only `./dev test` creates it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pytorch-cpu=2.13.0
  - transformers=5.17.0
  - safetensors=0.8.0
  - numpy=2.5.4
  - jsonschema=4.26.0
  - openai=2.29.0
  - llama.cpp=9222=cpu_mkl*
