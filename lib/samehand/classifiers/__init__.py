"""The linkage paper's seven classifiers, as scikit-learn estimators. All accept missing values."""
