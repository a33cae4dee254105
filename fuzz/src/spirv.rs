//! SPIR-V's modules and text.

use opcodec_spirv::text::{Assembler, Disassembler};
use opcodec_spirv::{Module, ModuleWriter};

use crate::{accepted, required};

const FULL: Disassembler = Disassembler::new().comments(true).offsets(true).nested_indent(true);
const PRESERVING: Assembler = Assembler::new().preserve_numeric_ids(true);

/// A module is listed exactly if it decodes, and comes back from the writer and from its listing.
pub fn binary(bytes: &[u8]) {
    let Some(module) = accepted(Module::new(bytes)) else { return };
    let ops = accepted(module.instructions().collect::<Result<Vec<_>, _>>());
    assert_eq!(FULL.list(&module).is_ok(), ops.is_some());
    accepted(module.verify());
    for graph in accepted(module.graphs(|_: &str| true)).into_iter().flatten() {
        assert!(graph.dot().to_string().contains("digraph"));
    }
    let Some(ops) = ops else { return };

    let mut writer = ModuleWriter::with_header(module.header());
    ops.iter().for_each(|op| required(writer.push(op), op));
    assert_same(&writer.finish(), &module);

    let listing = FULL.raw_ids(true).list(&module).unwrap();
    match PRESERVING.assemble(&listing) {
        Ok(again) => assert_same(&again, &module),
        // As for `spirv-as`, text cannot say that an id is 0, the last, or declared twice, or that a
        // float has an encoding of another width.
        Err(mistakes) => assert!(
            mistakes
                .iter()
                .any(|it| ["twice", "id", "encoding"].iter().any(|w| has_word(&it.message, w))),
            "{mistakes}"
        ),
    }
}

/// What assembles is a module.
pub fn text(text: &[u8]) {
    Assembler::is_listing(text);
    accepted(PRESERVING.assemble(text));
    if let Some(bytes) = accepted(Assembler::new().assemble(text)) {
        Module::new(&bytes).unwrap();
        binary(&bytes);
    }
}

fn has_word(message: &str, word: &str) -> bool {
    message.split(|c: char| !c.is_alphabetic()).any(|each| each == word)
}

#[track_caller]
fn assert_same(bytes: &[u8], module: &Module<'_>) {
    // As text, because a NaN differs from itself.
    let list = |module: &Module<'_>| {
        Vec::from_iter(module.instructions().map(|op| op.unwrap().to_string()))
    };
    assert_eq!(list(&Module::new(bytes).unwrap()), list(module));
}
