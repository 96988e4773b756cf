"""A small neural network on the handwritten digits that come with scikit-learn."""
import functools

import numpy as np
from sklearn.datasets import load_digits
from sklearn.neural_network import MLPClassifier

EPOCHS = 12


@functools.cache
def data():
    digits = load_digits()
    return digits.data / 16, digits.target


def network(weights=None):
    features, labels = data()
    model = MLPClassifier((256, 256), solver="sgd", learning_rate_init=0.01, batch_size=8,
                          random_state=0)
    # scikit-learn makes a model's layers only when it first sees data.
    model.partial_fit(features[:8], labels[:8], classes=np.arange(10))
    for layer, values in zip(layers(model), weights or []):
        layer[...] = values
    return model


def layers(model):
    return model.coefs_ + model.intercepts_


def train(weights, rows):
    features, labels = data()
    model = network(weights)
    for _ in range(EPOCHS):
        model.partial_fit(features[rows], labels[rows])
    return layers(model)


def accuracy(weights, rows):
    features, labels = data()
    return float(network(weights).score(features[rows], labels[rows]))
