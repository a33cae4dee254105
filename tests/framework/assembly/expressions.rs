//! Expressions, labels and constants, and the conventions that change their text.

use opcodec::text::assemble;
use opcodec::{Bytes, Conventions, Directive, FromEnd, Instruction, List, NumberStyle, Rel};

use super::{Op, code, refused};

#[test]
fn operators_have_the_precedence_of_c() {
    assert_eq!(
        code(
            ".byte 1 + 2 * 3, 1 << 2 + 1, 6 & 3 | 8, -7 / 2, 7 % 4, ~1 & 0xf, !0, 2 > 1 && 1 == 1"
        ),
        [7, 8, 10, 0xfd, 3, 14, 1, 1]
    );
    assert_eq!(
        code(r".byte <0x1234, >0x1234, 'a', '\n', ';', (1 + 2) * 3"),
        [0x34, 0x12, 97, 10, 59, 9]
    );
    assert_eq!(code(".short '€'"), [0xac, 0x20]);
}

#[test]
fn a_label_goes_wherever_a_number_does() {
    assert_eq!(
        code("push end - start\nstart: push >far\n.short end, *\nend:\nfar = end + 0x300"),
        [1, 6, 1, 3, 8, 0, 6, 0]
    );
    assert_eq!(code("push far\n.space 300\nfar:")[..3], [2, 47, 1]);
    assert_eq!(code("push SIZE\nSIZE = COUNT * 2\n.equ COUNT, 3"), [1, 6]);
}

#[test]
fn only_a_signless_field_takes_the_other_sign() {
    assert_eq!(code("mix 1, 0xff, -1"), [6, 1, 0xff, 0xff]);
    assert_eq!(code("mix 1, late, -late\nlate = 0x80"), [6, 1, 0x80, 0x80]);
    refused("mix 0xff, 0, 0", "1:5: 255 does not fit in 8 signed bits");
    refused("mix 0, 0x100, 0", "1:8: 256 does not fit");
    refused("mix 0, 0, -129", "1:11: -129");
    refused("mix late, 0, 0\nlate = 128", "1:5: mix, operand `0`: 128 does not fit");

    #[derive(Instruction)]
    #[op(format = Bytes, bits = "0000 _0:12")]
    struct Twelve(#[op(signless)] i16);
    assert_eq!(Twelve::assemble("Twelve 0xfff").unwrap(), [0xff, 0x0f]);
}

#[test]
fn operands_with_no_comma_stay_apart() {
    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct All<'a>(#[op(count = u8)] List<'a, i8>);

    #[derive(Instruction)]
    #[op(format = Bytes, syntax = Assignment)]
    struct Pair(i8, i8);

    assert_eq!(code("mix 1 -2 +3"), [6, 1, 0xfe, 3]);
    assert_eq!(All::assemble("All [1 -2, 1 - 2, 1-2]").unwrap(), [0, 4, 1, 0xfe, 0xff, 0xff]);
    assert_eq!(Pair::assemble("Pair 1 -2\nPair (1 + 2) 4").unwrap(), [0, 1, 0xfe, 0, 3, 4]);
    assert_eq!(code("push 1 +2"), [1, 3]);
}

#[test]
fn a_bare_number_on_a_branch_is_an_address_or_else_a_distance() {
    #[derive(Instruction)]
    #[op(format = Bytes, conventions = Conventions::new().distances())]
    struct Skip(Rel<i8, FromEnd, 2>);

    assert_eq!(code(".org 0x100\nskip 0x104\nskip +4\nskip * + 4"), [4, 4, 4, 4, 4, 4]);
    assert_eq!(
        Skip::assemble("top: Skip 8\nSkip -8\nSkip top\nSkip LATE\nLATE = 4").unwrap(),
        [0, 4, 0, 0xfc, 0, 0xfd, 0, 2]
    );
    assert_eq!(Skip(Rel::new(4)).to_string(), "Skip 8");
}

#[test]
fn a_local_label_reaches_to_the_next_name() {
    assert_eq!(code("one: skip @end\n@end:\ntwo: nop\n@end: skip @end"), [4, 2, 0, 4, 0]);
    assert_eq!(code("1: skip 1f\n1: skip 1b\n: skip :+\n: skip :--"), [4, 2, 4, 0, 4, 2, 4, 0xfe]);
    refused("one:\n@end:\ntwo: skip @end", "3:11: no local label `@end:` is in reach");
    let assembled =
        assemble::<Op>(b"one: nop\n@in: nop\nsize = * - one\nNEG = -2", || (), &mut ()).unwrap();
    assert_eq!(assembled.symbols(), "NEG = -0x2\none = 0x0\nsize = 0x2\n");
}

#[test]
fn a_wrong_expression_is_refused_where_it_stands() {
    refused("push 1 / 0", "1:6: this divides by zero");
    refused(".byte 1 << 65", "1:7: a shift is from 0 to 64");
    refused(".quad 1 << 64 << 1", "1:7: the result does not fit in 64 bits");
    refused("a = 1\na = 2", "2:1: the name `a` is already defined");
    refused("a = 1\na:", "2:1: the label `a` is already defined");
    refused("push SIZ\nSIZE = 1", "1:6: unknown label `SIZ`; did you mean `SIZE`?");
    refused("a = a + 1", "1:1: a name here is defined by itself");
    refused(&format!(".byte {}1", "(".repeat(1000)), "1:135: ");
    let doubling: String = (0..60).map(|n| format!("a{} = a{n} + a{n}\n", n + 1)).collect();
    assert!(
        Op::assemble(format!("a0:\n{doubling}push a60"))
            .unwrap_err()
            .to_string()
            .contains("over 4096 parts")
    );
}

#[test]
fn a_long_chain_of_offsets_is_no_deep_expression() {
    let chain: String = (0..5000).map(|n| format!("a{} = a{n} + 1\n", n + 1)).collect();
    assert_eq!(code(&format!("a0:\n{chain}push a5000")), [2, 0x88, 0x13]);
}

#[test]
fn conventions_need_no_parser() {
    const ZILOG: Conventions = Conventions::new()
        .comments(&["//", "!"])
        .numbers(NumberStyle::Suffix)
        .ignore_case()
        .here("$")
        .local_prefix(".")
        .functions(&[("low", |it| it & 0xff)])
        .directives(&[
            ("defw", Directive::Data(16)),
            ("org", Directive::Origin),
            ("equ", Directive::Constant),
        ]);

    #[derive(Instruction)]
    #[op(format = Bytes, conventions = ZILOG, name = "ld", text = "a,{0}")]
    struct Load(#[op(hex)] u8);

    let text = "ORG 100h // one\nPort EQU 1010b ! two\n.x: LD A,Port/2\nld a,low(.x+0FFh)\nDEFW $";
    assert_eq!(Load::assemble(text).unwrap(), [0, 5, 0, 0xff, 4, 1]);
    assert_eq!(Load::disassemble(&[0, 0xb0, 0, 0x0b]).unwrap(), "    ld a,0B0h\n    ld a,0Bh\n");
    assert!(Load::assemble("Port equ 1\nld a,PORT").is_err());
    opcodec::testing::check::<Load>();
}

#[test]
fn an_octal_escape_is_read_or_refused() {
    #[derive(Instruction)]
    #[op(format = Bytes, conventions = Conventions::new().numbers(NumberStyle::C))]
    struct Say<'a>(#[op(count = u8)] &'a str);

    assert_eq!(Say::assemble(r#".ascii "\033[\0\1012""#).unwrap(), b"\x1b[\0A2");
    assert_eq!(Say("\x001").to_string(), r#"Say "\x001""#);
    refused(r#".ascii "a\\0\033""#, "1:13: this set has no octal escapes");
}

#[test]
fn a_name_is_defined_whole_or_not_at_all() {
    assert_eq!(code("push=4\npush push"), [1, 4]);
    refused("space::name = 1", "1:1: a name cannot have `::` in it");
}
