//! `Display`, in both syntaxes.

use std::fmt;

use opcodec::{Bytes, Instruction, List, Operand, Str, ToEnd, Value};

#[derive(Clone, Operand)]
#[op(prefix = "%")]
struct Id(u8);

#[derive(Clone, Operand)]
struct Binary(Id, #[op(def)] Id, Id);

#[derive(Operand)]
#[op(prefix = "sp")]
struct StackPointer;

#[derive(Operand)]
enum Mode {
    Plain,
    Sized(u8, u8),
}

#[derive(Operand)]
#[op(mask = u8)]
struct Access {
    volatile: bool,
    aligned: Option<u8>,
    #[op(unknown)]
    other: u8,
}

#[derive(Operand)]
#[op(own_display)]
struct Range(u8, u8);

impl fmt::Display for Range {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}..{}", self.0, self.1)
    }
}

/// The same operands print as the first text with commas, and as the second in an assignment.
#[track_caller]
fn assert_texts<T: Value>(operand: impl Fn() -> T, commas: &str, assignment: &str) {
    #[derive(Instruction)]
    #[op(format = ToEnd<Bytes>, name = "op")]
    struct Commas<T>(u8, T);

    #[derive(Instruction)]
    #[op(format = ToEnd<Bytes>, name = "op", syntax = Assignment)]
    struct Assignment<T>(u8, T);

    assert_eq!(Commas(0, operand()).to_string(), commas);
    assert_eq!(Assignment(0, operand()).to_string(), assignment);
}

#[test]
fn scalars_and_absent_operands() {
    assert_texts(|| -1.0f32, "op 0, -1.0", "op 0 -1.0");
    assert_texts(|| Some(true), "op 0, true", "op 0 true");
    assert_texts(|| None::<u8>, "op 0", "op 0");
    assert_texts(|| Range(1, 2), "op 0, 1..2", "op 0 1..2");
    assert_texts(|| [StackPointer, StackPointer], "op 0, [sp, sp]", "op 0 sp sp");
}

#[test]
fn text_cannot_drive_a_terminal() {
    assert_eq!(Str::new(b"\x1b[\"\n\xff'").display().to_string(), r#""\u{1b}[\"\n\xff'""#);
    assert_eq!((&b"\x1b\""[..]).display().to_string(), r#"b"\x1b\"""#);
}

#[test]
fn enums_and_masks() {
    let modes = || [Mode::Plain, Mode::Sized(1, 2)];
    assert_texts(modes, "op 0, [Plain, Sized(1, 2)]", "op 0 Plain Sized 1 2");
    let none = || Access { volatile: false, aligned: None, other: 0 };
    assert_texts(none, "op 0, None", "op 0 None");
    let all = || Access { volatile: true, aligned: Some(4), other: 0x80 };
    assert_texts(all, "op 0, volatile|aligned|0x80(4)", "op 0 volatile|aligned|0x80 4");
}

#[test]
fn lists() {
    assert_texts(List::<u8>::default, "op 0, []", "op 0");
    let groups = || List::<_>::new(&[Binary(Id(1), Id(2), Id(3))]);
    assert_texts(groups, "op 0, [(%1, %2, %3)]", "op 0 %1 %2 %3");
}

#[test]
fn what_is_defined_comes_first_even_from_a_group_or_a_nested_set() {
    #[derive(Instruction)]
    #[op(format = Bytes, syntax = Assignment)]
    struct Split(Id, #[op(def)] [Id; 2]);

    let split = || Split(Id(1), [Id(2), Id(3)]);
    assert_eq!(split().to_string(), "%2 %3 = Split %1");
    assert_texts(split, "op 0, Split %1, [%2, %3]", "%2 %3 = op 0 Split %1");
    assert_texts(|| Binary(Id(1), Id(2), Id(3)), "op 0, %1, %2, %3", "%2 = op 0 %1 %3");
}

#[test]
fn a_set_can_have_its_own_display() {
    #[derive(Instruction)]
    #[op(format = Bytes, own_display)]
    struct Halt(u8);

    impl fmt::Display for Halt {
        fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            write!(f, "{};", self.display())
        }
    }

    assert_eq!(Halt(1).to_string(), "Halt 1;");
}
