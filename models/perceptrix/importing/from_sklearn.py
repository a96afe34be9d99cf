"""Fitted scikit-learn MLPs, alone or with their scalers."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.compose import TransformedTargetRegressor
from sklearn.exceptions import NotFittedError
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MaxAbsScaler, MinMaxScaler, RobustScaler, StandardScaler
from sklearn.utils.validation import check_is_fitted

from perceptrix.errors import InputError
from perceptrix.fp32.activation_kind import Activation
from perceptrix.importing.chain import Chain

_ACTIVATIONS = {"logistic": Activation.SIGMOID, "tanh": Activation.TANH, "relu": Activation.RELU}
_SCALERS = (StandardScaler, MinMaxScaler, MaxAbsScaler, RobustScaler)


def read_scaler(scaler: Any) -> Chain:
    return _scaled(Chain(), list(_steps(scaler)))


def read_estimator(estimator: Any, start: Chain) -> Chain:
    *scalers, last = list(_steps(estimator)) or [estimator]
    chain = _scaled(start, scalers)
    if type(last) is TransformedTargetRegressor:
        _check_fitted(last)
        chain = read_estimator(last.regressor_, chain.taking(last.n_features_in_, _names(last)))
        if last.transformer is None and last.func is None:
            return chain
        target = read_scaler(last.transformer_).last
        return chain.affine(1 / target.scale, -target.shift / target.scale)
    # Types are matched exactly, here and below: a subclass may compute anything.
    if type(last) not in (MLPClassifier, MLPRegressor):
        raise InputError(
            f"{type(last).__name__} is not supported: expected an MLPClassifier or an MLPRegressor, "
            "alone or at the end of a Pipeline, or an ONNX file"
        )
    return _mlp(last, chain)


def _steps(estimator: Any) -> Iterator[Any]:
    """The estimators that the data pass, in order."""
    if hasattr(estimator, "best_estimator_"):
        yield from _steps(estimator.best_estimator_)
    elif type(estimator) is Pipeline:
        yield from _steps([step for _, step in estimator.steps if step not in (None, "passthrough")])
    elif isinstance(estimator, list | tuple):
        for step in estimator:
            yield from _steps(step)
    else:
        yield estimator


def _mlp(mlp: Any, chain: Chain) -> Chain:
    _check_fitted(mlp)
    classifier = type(mlp) is MLPClassifier
    if classifier and mlp.out_activation_ != "softmax" and mlp.n_outputs_ > 1:
        raise InputError("a multi-label MLPClassifier is not supported: the core names one class a sample")
    if not classifier and mlp.out_activation_ != "identity":
        raise InputError(f"the output activation {mlp.out_activation_} is not supported")
    chain = chain.taking(len(mlp.coefs_[0]), _names(mlp))
    for depth, (weights, biases) in enumerate(zip(mlp.coefs_, mlp.intercepts_, strict=True)):
        if depth and mlp.activation != "identity":
            chain = chain.activate(_ACTIVATIONS[mlp.activation])
        chain = chain.dense(weights.T, biases)
    return replace(chain, classifier=classifier, labels=mlp.classes_.tolist() if classifier else None)


def _scaled(chain: Chain, scalers: list[Any]) -> Chain:
    for scaler in scalers:
        if type(scaler) not in _SCALERS:
            known = ", ".join(kind.__name__ for kind in _SCALERS)
            raise InputError(f"{type(scaler).__name__} is not supported as a scaler; these are: {known}")
        if getattr(scaler, "clip", False):
            raise InputError(f"{type(scaler).__name__}(clip=True) is not supported: the core does not clip")
        _check_fitted(scaler)
        chain = chain.taking(scaler.n_features_in_, _names(scaler)).affine(*_scale_and_shift(scaler))
    return chain


def _scale_and_shift(scaler: Any) -> tuple[ArrayLike, ArrayLike]:
    if type(scaler) is MinMaxScaler:
        return scaler.scale_, scaler.min_
    centre = scaler.mean_ if getattr(scaler, "with_mean", False) else getattr(scaler, "center_", None)
    scale = np.ones(1) if scaler.scale_ is None else 1 / scaler.scale_.astype(np.float64)
    return scale, 0.0 if centre is None else -centre * scale


def _names(estimator: Any) -> list[str] | None:
    return list(estimator.feature_names_in_) if hasattr(estimator, "feature_names_in_") else None


def _check_fitted(estimator: Any) -> None:
    try:
        check_is_fitted(estimator)
    except NotFittedError:
        raise InputError(f"the {type(estimator).__name__} has not been fitted") from None
