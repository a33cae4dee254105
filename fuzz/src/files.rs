//! Derived files: the WebAssembly example and the SSA example.

use opcodec::File;
use opcodec::graph::Graph;
use opcodec_examples::ssa::ir::Module as Ssa;
use opcodec_examples::wasm::counters::add_counters;
use opcodec_examples::wasm::module::Module as Wasm;

use crate::{accepted, required};

/// A file comes back from its listing, and stays sound through its pass or its migration.
pub fn binary(bytes: &[u8]) {
    if is_sound::<Wasm>(bytes)
        && let Some(counted) = accepted(add_counters(bytes))
    {
        assert!(is_sound::<Wasm>(&counted));
    }
    if is_sound::<Ssa>(bytes) {
        for version in [1, 2] {
            let migrated = Ssa { version, ..Ssa::from_bytes(bytes).unwrap() }.to_bytes();
            assert!(accepted(migrated).is_none_or(|migrated| is_sound::<Ssa>(&migrated)));
        }
    }
}

/// The same, for a file that is assembled.
pub fn text(text: &[u8]) {
    let assembled = [accepted(Wasm::assemble(text)), accepted(Ssa::assemble(text))];
    assembled.iter().flatten().for_each(|bytes| binary(bytes));
}

/// Checks what must hold for any bytes, and tells whether they are a file that verifies.
fn is_sound<F: File>(bytes: &[u8]) -> bool {
    let Some(file) = accepted(F::from_bytes(bytes)) else { return false };
    // A number that keeps no width loses its spare bytes, but only once.
    let written = file.to_bytes().unwrap();
    assert_eq!(F::from_bytes(&written).unwrap().to_bytes().unwrap(), written);
    if let Some(listing) = accepted(F::disassemble(bytes)) {
        assert_eq!(written, bytes, "{listing}");
        assert_eq!(required(F::assemble(&listing), &listing), bytes, "{listing}");
        let graphs = required(Graph::of_file(&file), &listing);
        assert!(graphs.iter().all(|graph| graph.dot().to_string().contains("digraph")));
    }
    accepted(file.verify()).is_some()
}
