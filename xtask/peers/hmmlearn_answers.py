"""Print hmmlearn's score, best path, posteriors and one EM step for each case in a JSON file.

Priors are switched off, so that the step is plain maximum likelihood. Needs `pip install hmmlearn`.
"""

import json
import logging
import sys
from pathlib import Path
from typing import Any

import numpy as np
from hmmlearn.hmm import CategoricalHMM, GaussianHMM


def hmmlearn_model(case: dict[str, Any], implementation: str) -> CategoricalHMM | GaussianHMM:
    states = len(case["start"])
    options = {"n_iter": 1, "init_params": "", "implementation": implementation}
    if case["family"] == "categorical":
        model = CategoricalHMM(states, n_features=len(case["emissions"][0]), **options)
        model.emissionprob_ = np.array(case["emissions"])
    else:
        model = GaussianHMM(states, covariance_type=case["family"], covars_prior=0, **options)
        covariances = np.array(case["covariances"])
        model.means_ = np.array(case["means"])
        model.covars_ = covariances if case["family"] == "full" else covariances.diagonal(0, 1, 2)
    model.startprob_, model.transmat_ = np.array(case["start"]), np.array(case["transitions"])
    return model


def hmmlearn_data(case: dict[str, Any], length: int) -> tuple[np.ndarray, list[int]]:
    size = len(case["means"][0]) if "means" in case else 1
    data = np.asarray(case["observations"]).reshape(-1, size)
    return data, [length] * (len(data) // length)


def answers(case: dict[str, Any]) -> dict[str, Any]:
    model, (data, lengths) = hmmlearn_model(case, "log"), hmmlearn_data(case, case["length"])
    path_score, path = model.decode(data, lengths)
    score, posteriors = model.score_samples(data, lengths)
    found = {"score": score, "path_score": path_score, "path": path, "posteriors": posteriors}
    model.fit(data, lengths)
    found |= {"start": model.startprob_, "transitions": model.transmat_}
    if case["family"] == "categorical":
        found["emissions"] = model.emissionprob_
    else:
        found |= {"means": model.means_, "covariances": model.covars_}
    return {name: np.asarray(value).tolist() for name, value in found.items()}


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    for each in json.loads(Path(sys.argv[1]).read_text()):
        print(json.dumps(answers(each)))
