"""The names by which settings choose a classifier."""

from typing import Literal

Classifier = Literal["naive_bayes", "bayes_net", "c45", "logitboost", "model_tree", "forest", "neural"]
