//! Inference for every form of hidden Markov model.
