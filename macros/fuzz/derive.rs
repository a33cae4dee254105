//! Either derive turns any item into Rust: its code, or its errors.
//!
//! A crate of macros exports nothing else, so this includes its source. `fuzz/run` builds it as a
//! fuzz target. Built in the usual way, it tries the files that its arguments name.

#![allow(unexpected_cfgs, reason = "`fuzz/run` sets `fuzzing`")]
#![cfg_attr(fuzzing, no_main)]

#[path = "../src/check/mod.rs"]
mod check;
#[path = "../src/derive.rs"]
mod derive;
#[path = "../src/errors.rs"]
mod errors;
#[path = "../src/expand/mod.rs"]
mod expand;
#[path = "../src/model/mod.rs"]
mod model;
#[path = "../src/parse/mod.rs"]
mod parse;
#[allow(dead_code, reason = "only the derives are fuzzed")]
#[path = "../src/skip_others.rs"]
mod skip_others;
#[path = "../src/types.rs"]
mod types;

use parse::Derive;

fn expands_to_rust(text: &str) {
    let Ok(item) = syn::parse_str::<syn::DeriveInput>(text) else { return };
    let kind = if text.contains("Operand") { Derive::Operand } else { Derive::Instruction };
    let expansion = derive::derive(kind, quote::quote!(#item));
    if let Err(error) = syn::parse2::<syn::File>(expansion.clone()) {
        panic!("{error}\nin:\n{expansion}");
    }
}

#[cfg(fuzzing)]
libfuzzer_sys::fuzz_target!(|text: &str| expands_to_rust(text));

#[cfg(not(fuzzing))]
fn main() -> std::io::Result<()> {
    for path in std::env::args_os().skip(1) {
        expands_to_rust(&std::fs::read_to_string(path)?);
    }
    Ok(())
}
