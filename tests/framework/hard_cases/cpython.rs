//! CPython. The bytes are the `co_code` that its releases give for the source beside them.

use opcodec::text::{Listing, assemble};
use opcodec::{Bytes, FromEnd, Instruction, Reader, Rel, Version};

use crate::expect::bytes_in;

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, context = Version)]
#[op(layout(Arg = [
    "code:8, _0:8",
    "extend:8, _0[15:8], code:8, _0[7:0]",
    "extend:8, _0[23:16], extend:8, _0[15:8], code:8, _0[7:0]",
    "extend:8, _0[31:24], extend:8, _0[23:16], extend:8, _0[15:8], code:8, _0[7:0]",
]))]
enum Op {
    #[op(bits = "code:8, 0:8", encoding(code = 1, versions = ..313), encoding(code = 32, versions = 313..))]
    PopTop,
    #[op(encoding(code = 116, bits = Arg(144), versions = ..313))]
    #[op(encoding(code = 91, bits = Arg(71), versions = 313..))]
    #[op(pad = if cx.0 == 311 { 10 } else { 8 })]
    LoadGlobal(u32),
    #[op(encoding(code = 114, bits = Arg(144), versions = ..313))]
    #[op(encoding(code = 97, bits = Arg(71), versions = 313..))]
    #[op(pad = if cx.0 >= 313 { 2 } else { 0 })]
    PopJumpIfFalse(Rel<u32, FromEnd, 2>),
}

fn assembled(source: &str, version: u32) -> Vec<u8> {
    assemble::<Op>(source.as_bytes(), || Version(version), &mut ()).unwrap().bytes
}

#[test]
fn extended_arguments() {
    // if x: followed by 40 lines of `g`
    let source = format!("PopJumpIfFalse end\n{}end:", super::lines("LoadGlobal 0\nPopTop", 40));
    assert_eq!(assembled(&source, 311)[..6], [0x90, 0x01, 0x72, 0x18, 0x74, 0x00]);
    let longest = Op::PopJumpIfFalse(Rel::new(0x0102_0304));
    bytes_in(Version(311), longest, &[0x90, 1, 0x90, 2, 0x90, 3, 0x72, 4]);
    // A label stands before the first prefix.
    assert_eq!(
        assembled("PopJumpIfFalse next\nnext: PopJumpIfFalse +256", 312),
        [0x72, 0, 0x90, 1, 0x72, 0]
    );
}

#[test]
fn inline_caches() {
    bytes_in(Version(311), Op::LoadGlobal(2), &[0x74, 2, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0]);
    bytes_in(Version(312), Op::LoadGlobal(2), &[0x74, 2, 0, 0, 0, 0, 0, 0, 0, 0]);
    // if x: g
    let code = assembled("PopJumpIfFalse end\nLoadGlobal 0\nPopTop\nend:", 313);
    assert_eq!(code, [97, 6, 0, 0, 91, 0, 0, 0, 0, 0, 0, 0, 0, 0, 32, 0]);
    let mut text = String::new();
    Listing::new().write::<Op>(Reader::new(&code), || Version(313), &mut (), &mut text).unwrap();
    assert_eq!(text, "    PopJumpIfFalse L0\n    LoadGlobal 0\n    PopTop\nL0:\n");
}
