//! Either derive turns any item into Rust: its code, or its errors.
//!
//! A crate of macros exports nothing else, so this includes its source.

#![no_main]

#[path = "../../macros/src/check/mod.rs"]
mod check;
#[path = "../../macros/src/derive.rs"]
mod derive;
#[path = "../../macros/src/errors.rs"]
mod errors;
#[path = "../../macros/src/expand/mod.rs"]
mod expand;
#[path = "../../macros/src/model/mod.rs"]
mod model;
#[path = "../../macros/src/parse/mod.rs"]
mod parse;
#[allow(dead_code, reason = "only the derives are fuzzed")]
#[path = "../../macros/src/skip_others.rs"]
mod skip_others;
#[path = "../../macros/src/types.rs"]
mod types;

use parse::Derive;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(item) = syn::parse_str::<syn::DeriveInput>(text) else { return };
    let kind = if text.contains("Operand") { Derive::Operand } else { Derive::Instruction };
    let expansion = derive::derive(kind, quote::quote!(#item));
    if let Err(error) = syn::parse2::<syn::File>(expansion.clone()) {
        panic!("{error}\nin:\n{expansion}");
    }
});
