"""The neural network: a recurrent branch over both accounts' words, joined with a dense branch over pair features."""

import os
import threading
from functools import cache
from importlib.util import find_spec
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn.utils import check_random_state

from samehand.classifiers.binary import BinaryClassifier
from samehand.errors import InputError

VOCABULARY = 1024
BATCH = 256
DENSE_UNITS = 16
WIDTH_STEP = 256
NOT_INSTALLED = "The neural network needs Keras. Install it with: pip install keras jax"

_shared_model = threading.Lock()


def keras_is_installed() -> bool:
    return all(find_spec(name) for name in ("keras", os.environ.get("KERAS_BACKEND", "jax")))


class TextAndMetadataNetwork(BinaryClassifier):
    """The last 2 × `words` columns of X are word numbers below `VOCABULARY`, first one account's, then the other's.

    One GRU of `units` reads both texts, and the branch gives the absolute difference of its two final states.
    Training takes `steps` batches of 256 rows. With `words=0` there is only the dense branch.
    """

    def __init__(self, words: int = 0, units: int = 8, steps: int = 40, random_state: int | None = None) -> None:
        self.words = words
        self.units = units
        self.steps = steps
        self.random_state = random_state

    def _learn(self, values: np.ndarray, labels: np.ndarray) -> None:
        if values.shape[1] <= 2 * self.words:
            raise ValueError(f"X has {values.shape[1]} columns: {2 * self.words} words and a feature are needed.")
        random = check_random_state(self.random_state)
        features = values[:, : values.shape[1] - 2 * self.words]
        self.ordered_ = np.sort(features, axis=0).T  # Missing values come last.
        passes = -(-self.steps * BATCH // len(labels))
        order = np.concatenate([random.permutation(len(labels)) for _ in range(passes)])[: self.steps * BATCH]
        inputs, target = self._inputs(values), labels[:, None].astype(np.float32)
        with _shared_model:
            model, fresh_optimiser = _compiled(inputs[0].shape[1], self.words, self.units)
            weights = [_initial(variable.shape, random) for variable in model.weights]
            weights[-1][:] = np.log(labels.mean() / (1 - labels.mean()))
            weights[-2][DENSE_UNITS:] = 0  # The text branch starts silent, or its noise drowns the short training.
            model.set_weights(weights)
            model.optimizer.set_weights(fresh_optimiser)
            model.fit([part[order] for part in inputs], target[order], batch_size=BATCH, shuffle=False, verbose=0)
            self.weights_ = model.get_weights()

    def _probability(self, values: np.ndarray) -> np.ndarray:
        inputs = self._inputs(values)
        whole_batches = np.arange(-(-len(values) // BATCH) * BATCH).reshape(-1, BATCH) % len(values)
        with _shared_model:
            model, _ = _compiled(inputs[0].shape[1], self.words, self.units)
            model.set_weights(self.weights_)
            log_odds = [model.predict_on_batch([part[rows] for part in inputs]) for rows in whole_batches]
        return expit(np.concatenate(log_odds)[: len(values), 0].astype(np.float64))

    def _inputs(self, values: np.ndarray) -> list[np.ndarray]:
        """Returns the network's inputs, padded to a round width since every new shape costs a compilation."""
        features = values.shape[1] - 2 * self.words
        scores = np.column_stack(list(map(_centred_ranks, self.ordered_, values.T)))
        inputs = [np.pad(scores, ((0, 0), (0, -features % WIDTH_STEP)))]
        if self.words:
            words = values[:, features:]
            if not ((words >= 0) & (words < VOCABULARY)).all():
                raise ValueError(f"The last {2 * self.words} columns must be word numbers from 0 to {VOCABULARY - 1}.")
            inputs.append(words.astype(np.int32).reshape(len(values), 2, self.words))
        return inputs


def _centred_ranks(ordered: np.ndarray, column: np.ndarray) -> np.ndarray:
    """Returns each value's rank among those of training, with variance 1; 0 if missing. Ranks tame long tails."""
    known = ordered[~np.isnan(ordered)]
    twice = np.searchsorted(known, column, "left") + np.searchsorted(known, column, "right")
    return np.where(np.isnan(column), 0, (twice - len(known)) / max(len(known), 1) * 3**0.5).astype(np.float32)


def _initial(shape: tuple[int, ...], random: np.random.RandomState) -> np.ndarray:
    """Returns Glorot's uniform weights; biases start at 0."""
    if len(shape) == 1:
        return np.zeros(shape, np.float32)
    return (random.uniform(-1, 1, shape) * np.sqrt(6 / sum(shape))).astype(np.float32)


@cache
def _compiled(width: int, words: int, units: int) -> tuple[Any, list[np.ndarray]]:
    """Returns the model of one shape, and its optimiser's first state. Fits share it, as compiling is slow."""
    if not keras_is_installed():
        raise InputError(NOT_INSTALLED)
    os.environ.setdefault("KERAS_BACKEND", "jax")
    import keras
    from keras import layers, ops

    inputs = [keras.Input((width,))]
    joined = layers.Dense(DENSE_UNITS, activation="relu")(layers.Dense(32, activation="relu")(inputs[0]))
    if words:
        inputs.append(keras.Input((2, words), dtype="int32"))
        embedded = layers.Embedding(VOCABULARY, units)(ops.reshape(inputs[1], (-1, words)))
        states = ops.reshape(layers.GRU(units, reset_after=False)(embedded), (-1, 2, units))
        joined = layers.Concatenate()([joined, ops.abs(states[:, 0] - states[:, 1])])
    model = keras.Model(inputs, layers.Dense(1)(joined))
    model.compile(keras.optimizers.Adam(0.01), keras.losses.BinaryCrossentropy(from_logits=True))
    model.optimizer.build(model.trainable_variables)
    return model, [np.array(variable) for variable in model.optimizer.variables]
