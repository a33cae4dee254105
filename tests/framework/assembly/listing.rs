//! A listing gives its bytes back, whatever they are and however alike its forms look.

use opcodec::text::Listing;
use opcodec::{
    Abs, Body, Bytes, Context, File, Instruction, InstructionSet, Operand, Rel, Sleb, Uleb, testing,
};

use super::Op;

/// Requires these lines, less their comments, and that they assemble to `code`.
#[track_caller]
fn assert_lists<I: InstructionSet<Start: Default>>(style: Listing, code: &[u8], lines: &str) {
    let text = style.list::<I>(code).unwrap();
    let found: Vec<_> = text.lines().map(|line| line.split(';').next().unwrap().trim()).collect();
    assert_eq!(found.join(" / "), lines);
    assert_eq!(
        opcodec::text::assemble::<I>(text.as_bytes(), Default::default, &mut ()).unwrap().bytes,
        code
    );
}

#[test]
fn it_goes_on_after_bytes_that_do_not_decode() {
    assert_lists::<Op>(
        Listing::new(),
        &[9, 9, 0, 4, 0xfe, 2],
        ".byte 0x9 / L0: / .byte 0x9 / nop / skip L0 / .byte 0x2",
    );
    assert!(Op::disassemble(&[9]).unwrap().ends_with("; unknown opcode 9 (0x9)\n"));
    let data = [&b"Hello, world\n"[..], &[0xff; 20]].concat();
    assert_lists::<Op>(
        Listing::new().data(0..99),
        &data,
        ".byte \"Hello, world\" / .byte 0xa / .space 20, 0xff",
    );
}

#[test]
fn only_branches_and_addresses_get_labels() {
    let code = [1, 0x10, 5, 0x11, 0, 3, 0x80, 0, 4, 0x40];
    assert_lists::<Op>(
        Listing::new().base(0x10),
        &code,
        ".org 0x10 / L0: / push 16 / load L0+1 / jump 0x80 / skip 0x58",
    );
    assert_lists::<Op>(
        Listing::new().label(0x80, "exit"),
        &code,
        "exit = 0x80 / push 16 / load @17 / jump exit / skip +64",
    );
    assert_lists::<Op>(Listing::new().new_labels(false), &[4, 0], "skip +0");
    assert!(Listing::new().label(0, "1st").list::<Op>(&code).is_err());
    assert!(Listing::new().label(0, "a").label(2, "a").list::<Op>(&code).is_err());
}

#[test]
fn control_flow_tells_code_from_data() {
    let code = [5, 6, 0, 3, 7, 0, 1, 0, 3, 0, 0, 0];
    assert_lists::<Op>(
        Listing::new().follow(true),
        &code,
        "L0: / load L1 / jump L2 / L1: / .byte 0x1 / L2: / nop / jump L0 / .byte 0x0",
    );
    assert_lists::<Op>(
        Listing::new().follow(true).entry(11),
        &code[..],
        ".byte 0x5, 0x6, 0x0, 0x3, 0x7, 0x0, 0x1, 0x0 / .byte 0x3, 0x0, 0x0 / nop",
    );
    assert_lists::<Op>(Listing::new().entry(1), &[1, 0], ".byte 0x1 / nop");
    assert!(Listing::new().entry(12).list::<Op>(&code).is_err());
}

#[derive(Instruction)]
#[op(format = Bytes)]
enum Padded {
    Nop,
    Jump(#[op(with = Sleb)] Rel<i32>),
    Test(#[op(with = Uleb)] u8, Rel<i8>),
}

#[test]
fn a_padded_branch_follows_its_label_after_an_edit() {
    assert_lists::<Padded>(Listing::new(), &[1, 0x84, 0, 0], "{size 3} Jump L0 / Nop / L0:");
    assert_eq!(Padded::assemble("{size 3} Jump L0\nNop\nNop\nL0:").unwrap(), [1, 0x85, 0, 0, 0]);
    assert!(
        Padded::assemble("{size 2} Nop")
            .unwrap_err()
            .to_string()
            .contains("no form of it has the size")
    );
}

#[test]
fn units_that_no_mark_forces_refuse_an_edit_that_moves_their_label() {
    let code = [2, 0x81, 0, 5, 0];
    let text = Padded::disassemble(&code).unwrap();
    assert_eq!(Padded::assemble(&text).unwrap(), code);
    assert!(
        Padded::assemble(text.replace("Nop", "Nop\nNop"))
            .unwrap_err()
            .to_string()
            .contains("L0 has moved")
    );
    assert_eq!(Padded::assemble(format!("Nop\n{text}")).unwrap()[1..], code);
}

#[test]
fn variants_that_print_alike_are_named() {
    #[derive(Operand)]
    #[op(prefix = "L")]
    struct Local(u8);

    #[derive(Operand)]
    #[rustfmt::skip]
    enum Place {
        #[op(text = "{0}")] Short(u8),
        #[op(text = "{0}")] Long(u16),
        #[op(text = "{0}")] Near(Abs<u32>),
        #[op(text = "{0}")] In(Local),
        #[op(text = "[sp]")] Stack,
        #[op(text = "[{0}]")] Direct(Abs<u8>),
    }

    #[derive(Instruction)]
    #[op(format = Bytes, name = "use")]
    struct Use(Place);

    #[derive(Operand)]
    #[op(magic = b"P")]
    struct Program<'a> {
        entry: Place,
        code: Body<'a, Use>,
    }

    let code = [0, 1, 4, 0, 0, 1, 4, 1, 0, 2, 0, 0, 0, 0, 0, 3, 0, 0, 4];
    assert_lists::<Use>(
        Listing::new(),
        &code,
        "L0: / {size 4} use 4 / use 260 / use Near L0 / use L0 / use [sp]",
    );
    assert_lists::<Use>(Listing::new(), &[0, 5, 0], "L0: / use [L0]");
    assert_eq!(Use::assemble("use Long 4").unwrap(), code[..4]);
    let text = Program::disassemble(b"P\x01\x04\0").unwrap();
    assert!(
        text.starts_with(".entry Long 4\n") && Program::assemble(&text).unwrap() == b"P\x01\x04\0",
        "{text}"
    );
    testing::check::<Use>();
}

#[test]
fn the_context_chooses_among_forms() {
    #[derive(Default)]
    struct Release(u32);

    impl Context for Release {
        fn version(&self) -> u32 {
            self.0
        }
    }

    #[derive(Operand)]
    #[op(context = u8, select = *cx)]
    #[rustfmt::skip]
    enum Literal { #[op(code = 1, text = "{0}")] Byte(u8), #[op(text = "{0}")] Half(u16) }

    #[derive(Instruction)]
    #[op(format = Bytes, context = Release)]
    #[rustfmt::skip]
    enum Changing {
        #[op(then = cx.0 = _0.into())] Since(u8),
        Put(u8, #[op(context = _0)] Literal),
        #[op(name = "get", versions = ..1)] Narrow(u8),
        #[op(name = "get", versions = 1..)] Wide(u16),
    }

    assert_lists::<Changing>(
        Listing::new(),
        &[1, 2, 5, 0, 2, 9, 0, 1, 2, 9, 0],
        "Put 2, 5 / get 9 / Since 1 / get 9",
    );
    testing::check::<Changing>();
}

#[test]
fn these_sets_have_the_properties_of_any() {
    testing::check::<Op>();
    testing::check::<Padded>();
}
