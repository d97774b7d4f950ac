# The peers, and the linters that CI runs.
channels:
  - conda-forge
dependencies:
  - libsvm=337
  - libopenblas
  - scikit-learn
  - scikit-learn-intelex=2025.11
  - onnxruntime=*=*cpu
  - golangci-lint=2.12
  - mypy
  - ruff
