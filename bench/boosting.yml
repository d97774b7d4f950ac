# The peers of bench/accuracy.py. CatBoost is a large CUDA build that runs on a processor too,
# so make this environment with CONDA_OVERRIDE_CUDA=12.9.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - catboost
  - lightgbm
  - pandas
  - scikit-learn
