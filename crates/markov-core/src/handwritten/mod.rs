//! Hand-written model files.
