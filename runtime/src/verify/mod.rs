//! Checking that code is fit to run. It needs the feature `verify`.

mod problems;

pub use problems::{Problem, Problems};
