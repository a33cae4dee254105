//! Which variant, spelling or pseudo-instruction a line is.

use opcodec::text::Listing;
use opcodec::{Abs, Bytes, Instruction, Operand, Owned, RegisterList, Rel, testing};

use super::messages;

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[op(prefix = "r")]
struct Reg(u8);

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
#[rustfmt::skip]
enum When {
    #[op(name = "al")] Always, #[op(name = "eq")] Equal, #[op(name = "ls")] Lower, #[op(name = "s")] Signed,
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
#[op(pseudo("clear {first}-{last}", first: Reg, last: Reg, require = first.0 <= last.0,
    expand = (first.0..=last.0).map(|it| Op::Set { to: Reg(it), value: 0 })))]
#[op(pseudo("call {to}", to: Abs<u16>, expand = [Op::Push(RegisterList::new([Reg(15)]).unwrap()), Op::Far(to)]))]
#[rustfmt::skip]
enum Op {
    #[op(name = "ld", spelling("zero {to}", value = 0), spelling("huge {to}", value = 9, optional))]
    Set { to: Reg, value: u8 },
    #[op(name = "ld")]
    Copy { to: Reg, from: Reg },
    #[op(name = "ld", text = "{to}, [{base}{offset? + }]{back?!}")]
    Load { to: Reg, base: Reg, #[op(default = 0)] offset: i8, back: bool },
    #[op(name = "ld", text = "{to}, [sp]")]
    Top { to: Reg },
    #[op(name = "ld", text = "{to}, [{at}]")]
    Direct { to: Reg, at: Abs<u16> },
    #[op(name = "b{when?}")]
    Near { #[op(default = When::Always)] when: When, to: Rel<i8> },
    #[op(name = "b")]
    Far(Abs<u16>),
    #[op(name = "bl{when?}")]
    Link { #[op(default = When::Always)] when: When },
    #[op(name = "push")]
    Push(RegisterList<Reg>),
    #[op(name = "shift")]
    Shift { reg: Reg, #[op(default = 1)] by: u8 },
}

#[track_caller]
fn assert_line(text: &str, code: &[u8]) {
    assert_eq!(Op::assemble(text).unwrap(), code);
    assert_eq!(Op::disassemble(code).unwrap().lines().last().unwrap().trim(), text);
}

#[test]
fn a_fixed_word_or_a_register_beats_a_label() {
    let assembled =
        Op::assemble("r2: sp: x: ld r1, r2\nld r1, x\nld r1, [sp]\nld r1, [x]\nld r1, [r2]")
            .unwrap();
    assert_eq!(assembled, [1, 1, 2, 0, 1, 0, 3, 1, 4, 1, 0, 0, 2, 1, 2, 0, 0]);
    assert_eq!(Op::assemble("r2x = 5\nld r1, r2x").unwrap(), [0, 1, 5]);
}

#[test]
fn the_shortest_that_encodes_wins() {
    assert_eq!(Op::assemble("top: b top").unwrap(), [6, 0, 0]);
    assert_eq!(Op::assemble("b far\n.space 200\nfar:").unwrap()[..3], [6, 203, 0]);
    assert_eq!(Op::assemble(".org 0x10000\ntop: b top").unwrap(), [5, 0, 0]);
}

#[test]
fn when_none_fits_the_error_lists_the_forms() {
    let message = |text| messages(&Op::assemble(text).unwrap_err()).concat();
    let forms = "the forms are `ld {to}, {value}`, `ld {to}, {from}`, `ld {to}, [{base} + {offset}]!`, `ld {to}, [sp]`, `ld {to}, [{at}]`";
    assert_eq!(
        message("ld r1, [r2 + 200]"),
        format!("1:14: 200 does not fit in 8 signed bits; {forms}")
    );
    assert!(message("ld r1").ends_with(forms));
    assert!(
        message("b far\n.org 0x10000\nfar:")
            .ends_with("the forms are `b {address16}`, `b{when} {to}`")
    );
}

#[test]
fn displacements_defaults_and_flags() {
    assert_line("ld r1, [r2 - 8]!", &[2, 1, 2, 0xf8, 1]);
    assert_line("ld r1, [r2]", &[2, 1, 2, 0, 0]);
    assert_eq!(
        Op::assemble("ld r1, [r2+-8]\nld r1,[r2-8+2]").unwrap(),
        [2, 1, 2, 0xf8, 0, 2, 1, 2, 0xfa, 0]
    );
    assert_eq!(Op::assemble("shift r1\nshift r1, 2").unwrap(), [9, 1, 1, 9, 1, 2]);
}

#[test]
fn a_minus_straight_after_a_word_starts_an_expression() {
    #[derive(Instruction)]
    #[op(format = Bytes, name = "ld", text = "(ix{0?+})")]
    struct Load(#[op(default = 0)] i8);

    let code = Load::assemble("N = 2\nld (ix-N)\nld (ix-4+1)\nld (ix-(4+1))").unwrap();
    assert_eq!(code, [0, 0xfe, 0, 0xfd, 0, 0xfb]);
}

#[test]
fn suffixes_are_joined_with_no_dot() {
    assert_line("bleq", &[7, 1]);
    assert_line("bl", &[7, 0]);
    assert_line("bls", &[7, 3]);
    assert!(Op::assemble("blx").unwrap_err().to_string().contains("unknown instruction `blx`"));
    assert_eq!(Op::assemble("top: bls top").unwrap(), [5, 2, 0]);
}

#[test]
fn a_list_of_registers_has_ranges() {
    assert_line("push {r0, r1, r4-r7, r15}", &[8, 0xf3, 0x80]);
    assert_line("push {}", &[8, 0, 0]);
    assert!(Op::assemble("push {r3-r1}").is_err() && Op::assemble("push {r16}").is_err());
}

#[test]
fn a_spelling_is_preferred_and_hides_nothing() {
    assert_line("zero r1", &[0, 1, 0]);
    assert_eq!(Op::assemble("ld r1, 0").unwrap(), [0, 1, 0]);
    assert_eq!(Listing::new().spellings(false).list::<Op>(&[0, 1, 0]).unwrap(), "    ld r1, 0\n");
    assert_eq!(Op::disassemble(&[0, 1, 9]).unwrap(), "    .spellings on\n    huge r1\n");
    assert!(Op::assemble("huge r1").unwrap_err().to_string().contains("`.spellings on`"));
}

#[test]
fn a_pseudo_instruction_expands_by_its_operands() {
    assert_eq!(
        Op::assemble("clear r1-r2\ncall end\nend:").unwrap(),
        [0, 1, 0, 0, 2, 0, 8, 0, 0x80, 6, 12, 0]
    );
    assert!(Op::assemble("clear r2-r1").unwrap_err().to_string().contains("first.0 <= last.0"));
}

#[test]
fn variants_of_one_name_are_stored_by_their_own() {
    let json = serde_json::to_string(&Owned::new(&Op::Top { to: Reg(1) })).unwrap();
    assert_eq!(json, r#"{"Top":{"to":1}}"#);
    assert_eq!(serde_json::from_str::<Owned<Op>>(&json).unwrap().get(), Op::Top { to: Reg(1) });
}

#[test]
fn it_has_the_properties_of_any_set() {
    assert_eq!(testing::check::<Op>().missed, [""; 0]);
}
