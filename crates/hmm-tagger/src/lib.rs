#![doc = include_str!("../README.md")]

mod crf;
pub mod text;
