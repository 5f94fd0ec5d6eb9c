//! Pictures of models and trellises.
