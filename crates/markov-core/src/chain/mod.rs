//! Visible Markov chains.
