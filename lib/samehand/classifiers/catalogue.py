"""The classifiers by the names that settings use."""

from samehand.classifiers.bayes import BayesianNetwork, NaiveBayes
from samehand.classifiers.binary import BinaryClassifier
from samehand.classifiers.c45 import C45Tree
from samehand.classifiers.forest import RandomForest
from samehand.classifiers.logitboost import LogitBoostTree
from samehand.classifiers.model_tree import LogisticModelTree
from samehand.classifiers.network import TextAndMetadataNetwork

CLASSIFIERS: dict[str, type[BinaryClassifier]] = {
    "naive_bayes": NaiveBayes,
    "bayes_net": BayesianNetwork,
    "c45": C45Tree,
    "logitboost": LogitBoostTree,
    "model_tree": LogisticModelTree,
    "forest": RandomForest,
    "neural": TextAndMetadataNetwork,
}


def make_classifier(name: str, seed: int) -> BinaryClassifier:
    classifier = CLASSIFIERS[name]()
    if "random_state" in classifier.get_params():
        classifier.set_params(random_state=seed % 2**32)
    return classifier
