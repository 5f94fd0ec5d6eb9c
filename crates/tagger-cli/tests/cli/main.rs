//! The binary, as users run it. One test program, because each more costs a link.

mod chain;
mod explain;
mod hmm;
mod manual;
mod methods;
mod ngram;
mod released;
mod standard;
mod support;
mod tag;
