//! x86-64: ModRM, SIB, REX, and conditions that end a mnemonic.

use opcodec::{Bytes, Conventions, FromEnd, Instruction, Operand, Rel};

macro_rules! names {
    ($($(#[$doc:meta])* $type:ident: $($name:ident)*;)*) => {$(
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Operand)]
        #[allow(non_camel_case_types, reason = "these are the names in text")]
        pub(crate) enum $type { $($name),* }
    )*};
}

names! {
    /// Bit 4 is the size, and bit 3 comes from REX too.
    Reg: eax ecx edx ebx esp ebp esi edi r8d r9d r10d r11d r12d r13d r14d r15d
        rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15;
    Base: rax rcx rdx rbx rsp rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15;
    /// `riz` is no index.
    Index: rax rcx rdx rbx riz rbp rsi rdi r8 r9 r10 r11 r12 r13 r14 r15;
    Low: al cl dl bl;
    Size: dword qword;
    Condition: o no b ae e ne be a s ns p np l ge le g;
}

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
pub(crate) enum Scale {
    #[op(name = "1")] One, #[op(name = "2")] Two, #[op(name = "4")] Four, #[op(name = "8")] Eight,
}

/// Its first word is REX's W, X and B, and then ModRM's `mod` and `rm`.
#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(layout(
    Based = [
        "size:1 0 base[3] 00 base[2:0] disp=0",
        "size:1 0 base[3] 01 base[2:0], disp:8",
        "size:1 0 base[3] 10 base[2:0], disp:32",
    ],
    Sib = [
        "size:1 index[3] base[3] 00 100, scale:2 index[2:0] base[2:0] disp=0 base!=5 base!=13",
        "size:1 index[3] base[3] 01 100, scale:2 index[2:0] base[2:0], disp:8",
        "size:1 index[3] base[3] 10 100, scale:2 index[2:0] base[2:0], disp:32",
    ],
))]
#[rustfmt::skip]
pub(crate) enum Rm {
    #[op(bits = "_0[4] 0 _0[3] 11 _0[2:0]", text = "{0}")]
    Register(Reg),
    #[op(bits = Based, text = "{size} ptr [{base}{disp? + }]")]
    Based { size: Size, base: Base, #[op(default = 0)] disp: i32 },
    #[op(bits = Sib, rank = 1, text = "{size} ptr [{base}{index? + }{scale?*}{disp? + }]")]
    #[op(require = index != Index::riz || scale == Scale::One)]
    Indexed {
        size: Size,
        base: Base,
        #[op(default = Index::riz)] index: Index,
        #[op(default = Scale::One)] scale: Scale,
        #[op(default = 0)] disp: i32,
    },
    #[op(bits = "size:1 _:2 00 101, disp:32", rank = 1, text = "{size} ptr [rip + {disp}]")]
    Relative { size: Size, disp: i32 },
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, conventions = Conventions::new().comments(&["#"]), no_handler, no_builder)]
#[op(layout(ModRm = [
    "opcode:8, rm[4:3] reg[2:0] rm[2:0]",
    "0100 rm[7]=reg[4] reg[3] rm[6:5], opcode:8, rm[4:3] reg[2:0] rm[2:0]",
]))]
#[rustfmt::skip]
pub(crate) enum Op {
    #[op(name = "add", bits = ModRm(0x01))]
    AddTo { rm: Rm, reg: Reg },
    #[op(name = "add", bits = ModRm(0x03))]
    AddFrom { reg: Reg, rm: Rm },
    #[op(name = "add", bits = [
        "0x83:8, rm[4:3] 000 rm[2:0], .., imm:8",
        "0x81:8, rm[4:3] 000 rm[2:0], .., imm:32",
        "0100 rm[7] 0 rm[6:5], 0x83:8, rm[4:3] 000 rm[2:0], .., imm:8",
        "0100 rm[7] 0 rm[6:5], 0x81:8, rm[4:3] 000 rm[2:0], .., imm:32",
    ])]
    AddNumber { rm: Rm, imm: i32 },
    #[op(name = "add", bits = "0x05:8, _0:32", text = "eax, {0}")]
    AddToEax(#[op(signless)] i32),
    #[op(name = "add", bits = "0x48:8, 0x05:8, _0:32", text = "rax, {0}")]
    AddToRax(i32),
    #[op(name = "j{when}", bits = ["0111 when:4, to:8", "0x0f:8, 1000 when:4, to:32"])]
    Jump { when: Condition, to: Rel<i32, FromEnd> },
    #[op(name = "set{when}", bits = "0x0f:8, 1001 when:4, 11 000 0 reg:2")]
    Set { when: Condition, reg: Low },
    #[op(name = "cmov{when}", bits = [
        "0x0f:8, 0100 when:4, rm[4:3] reg[2:0] rm[2:0]",
        "0100 rm[7]=reg[4] reg[3] rm[6:5], 0x0f:8, 0100 when:4, rm[4:3] reg[2:0] rm[2:0]",
    ])]
    Move { when: Condition, reg: Reg, rm: Rm },
}

#[track_caller]
fn assert_line(text: &str, code: &[u8]) {
    assert_eq!(Op::assemble(text).unwrap(), code);
    assert_eq!(Op::disassemble(code).unwrap().trim(), text);
}

#[test]
fn the_displacement_comes_before_the_immediate() {
    assert_line("add dword ptr [rbx + 4], 1", &[0x83, 0x43, 4, 1]);
    assert_line("add dword ptr [rbx - 4], 256", &[0x81, 0x43, 0xfc, 0, 1, 0, 0]);
}

#[test]
fn the_next_variant_takes_what_one_cannot_encode() {
    assert_line("add dword ptr [rsp + 4], 1", &[0x83, 0x44, 0x24, 4, 1]);
    assert_line("add dword ptr [rbp], 1", &[0x83, 0x45, 0, 1]);
    assert_line("add eax, 1", &[0x83, 0xc0, 1]);
    assert_line("add eax, 256", &[0x05, 0, 1, 0, 0]);
    assert_line("{AddFrom} add eax, ebx", &[0x03, 0xc3]);
}

#[test]
fn rex_reaches_into_modrm_and_sib() {
    assert_line("add qword ptr [r9 + r10*4 + 8], r11", &[0x4f, 0x01, 0x5c, 0x91, 8]);
    assert!(Op::assemble("add eax, rbx").is_err());
}

#[test]
fn a_condition_ends_the_mnemonic() {
    assert_line("setne al", &[0x0f, 0x95, 0xc0]);
    assert_line("cmovne rax, rbx", &[0x48, 0x0f, 0x45, 0xc3]);
    assert_eq!(Op::assemble("top: jne top\njns top").unwrap(), [0x75, 0xfe, 0x79, 0xfc]);
    assert!(Op::assemble("j ne top\ntop:").is_err());
}

#[test]
fn x86_has_the_properties_of_any_set() {
    assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
}
