# The packages of must-know-science.json.
tracker: 1
packages:
  numpy:
    github: numpy/numpy
    aliases: {np: numpy}
  pandas:
    github: pandas-dev/pandas
  scikit-learn:
    github: scikit-learn/scikit-learn
  scipy:
    github: scipy/scipy
  xgboost:
    github: dmlc/xgboost
