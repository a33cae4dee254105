//! A small IR.

fn main() {}
