//! Dalvik. The units follow Android's pages on its byte code and instruction formats.

use opcodec::{ErrorKind, FromLabel, Instruction, List, Operand, Rel, Words16};

use super::lines;

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Words16, fill = Self::Nop, layout(F35c = "args[23:20] args[19:16] code:8, method:16, args[15:0]"))]
enum Op<'a> {
    #[op(bits = "0:8 code:8")]
    Nop,
    #[op(bits = "0x0100:16", align = 2)]
    PackedSwitchPayload {
        size: u16,
        first_key: i32,
        #[op(len = size)]
        cases: List<'a, Rel<i32, FromLabel>>,
    },
    #[op(code = 0x28, bits = ["to:8 0x28:8 to!=0", "0x29:16, to:16 to!=0", "0x2a:16, to:32"])]
    Goto { to: Rel<i32> },
    #[op(code = 0x2b, bits = "test:8 code:8")]
    PackedSwitch { test: u8, payload: Rel<i32> },
    #[op(code = 0x6e, bits = F35c)]
    InvokeVirtual { args: Args, method: u16 },
    #[op(bits = F35c)]
    InvokeSuper { args: Args, method: u16 },
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
enum Args {
    #[op(bits = "0:4 0:20", text = "{{}}")]
    None,
    #[op(bits = "2:4 0:12 _1:4 _0:4", text = "{{v{0}, v{1}}}")]
    Two(u8, u8),
    #[op(bits = "5:4 _4:4 _3:4 _2:4 _1:4 _0:4", text = "{{v{0}, v{1}, v{2}, v{3}, v{4}}}")]
    Five(u8, u8, u8, u8, u8),
}

fn units(source: &str) -> Vec<u16> {
    let code = Op::assemble(source).unwrap();
    assert_eq!(Op::assemble(Op::disassemble(&code).unwrap()).unwrap(), code);
    code.as_chunks().0.iter().copied().map(u16::from_le_bytes).collect()
}

#[test]
fn units_and_nibbles() {
    assert_eq!(units("InvokeVirtual {v1, v2}, 3"), [0x206e, 3, 0x0021]);
    assert_eq!(units("InvokeSuper {v4, v0, v1, v2, v3}, 6"), [0x536f, 6, 0x2104]);
    assert_eq!(units("InvokeSuper {}, 6"), [0x006f, 6, 0]);
    assert!(Op::assemble("InvokeVirtual {v1, v16}, 3").is_err());
}

#[test]
fn payloads() {
    let source = "Nop\n switch: PackedSwitch 1, table\n case: Nop\n\
                  table: PackedSwitchPayload 1, 10, [case - switch]";
    assert_eq!(units(source), [0, 0x012b, 5, 0, 0, 0, 0x0100, 1, 10, 0, 3, 0]);
    let misplaced = Op::decode_all(&[0, 0, 0, 1, 0, 0, 0, 0, 0, 0]).nth(1).unwrap().unwrap_err();
    assert_eq!(misplaced.kind(), ErrorKind::Misaligned { units: 2 });
    let error = Op::assemble("table: PackedSwitchPayload 1, 0, [table]").unwrap_err();
    assert!(error.to_string().contains("it takes a distance"));
}

#[test]
fn goto() {
    assert_eq!(units("top: Nop\n Goto top"), [0, 0xff28]);
    assert_eq!(units("top: Goto top"), [0x2a, 0, 0]);
    assert_eq!(units(&format!("Goto end\n{}end:", lines("Nop", 126)))[0], 0x7f28);
    assert_eq!(units(&format!("Goto end\n{}end:", lines("Nop", 127)))[..2], [0x29, 129]);
    assert_eq!(units(&format!("Goto end\n{}end:", lines("Nop", 32_766)))[..3], [0x2a, 32_769, 0]);
}
