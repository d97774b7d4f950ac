# What builds and tests the Python package, besides Go.
channels:
  - conda-forge
dependencies:
  - scikit-learn=1.9
  - libopenblas
  - pandas
  - onnxruntime=*=*cpu
  - hatchling
  - python-build
  - pip
  - twine
  - pytest
  - mypy
  - ruff
