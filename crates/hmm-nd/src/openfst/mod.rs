//! OpenFst's text format, which `fstcompile` reads and `fstprint` writes. Weights are -ln p.

mod export;
mod import;

const EPSILON: &str = "<eps>";
