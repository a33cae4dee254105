//! Instructions inside instructions.

use opcodec::text::Listing;
use opcodec::verify::Verifier;
use opcodec::{
    Abs, Body, Bytes, ErrorKind, Instruction, List, Operand, Owned, Reader, Rel, Sleb, Uleb,
    Version,
};

use super::{mistakes, on_a_small_stack};

#[derive(Debug, PartialEq, Instruction)]
#[op(format = Bytes, context = Version)]
enum Op<'a> {
    #[op(terminator)]
    End,
    #[op(versions = 2..)]
    Yield,
    Push(#[op(with = Uleb)] u32, #[op(versions = 2..)] u8),
    Skip(#[op(with = Sleb)] Rel<i32>),
    Goto(Abs<u8>),
    Loop(#[op(size = Uleb)] Body<'a, Op<'a>, Version>),
    /// Its body is code of the version that it names.
    Embed(u8, #[op(size = Uleb, context = Version(_0.into()))] Body<'a, Op<'a>, Version>, Rel<i8>),
}

fn loops(depth: usize) -> String {
    format!("{}End\n{}", "Loop {\nx: Skip x\n".repeat(depth), "}\nEnd\n".repeat(depth))
}

#[test]
fn a_body_has_its_own_labels_origin_and_context() {
    let text = "\
L0:
    Embed 1, {
        Push 5, 0
    L0:
        Goto L0
        Loop {}
        End
    }, L0
    End
";
    let bytes = [6, 1, 7, 1, 5, 3, 2, 4, 0, 0, 0, 0];
    assert_eq!(Op::assemble(text).unwrap(), bytes);
    assert_eq!(Op::disassemble(&bytes).unwrap(), text);
    Verifier::new(Op::decode_all(&bytes)).run().unwrap();
}

#[test]
fn a_body_is_not_decoded_until_it_is_asked_for_and_is_copied_whole() {
    let bytes = [0, 5, 6, 2, 0x81, 0, 0, 0xee, 0xee];
    let ops: Vec<_> = Op::decode_all(&bytes).map(Result::unwrap).collect();
    assert_eq!(Op::encode_all(&ops).unwrap(), bytes);
    let Op::Loop(body) = ops[1] else { panic!() };
    let error = body.instructions().find_map(Result::err).unwrap();
    assert_eq!(error.to_string(), "at byte 0x7: unknown opcode 238 (0xee)");
    assert!(Op::disassemble(&bytes).unwrap().ends_with(&format!("; Loop {{...}}: {error}\n")));

    let mut code = Op::builder();
    code.emit(&Op::End).emit(&Owned::new(&ops[1]).get());
    assert_eq!(code.finish().unwrap(), bytes);
    let json = serde_json::to_string(&Owned::new(&ops[1])).unwrap();
    assert_eq!(serde_json::from_str::<Owned<Op>>(&json).unwrap().get(), ops[1]);
}

#[test]
fn a_padded_number_in_a_body_survives_the_listing() {
    let bytes = [5, 5, 2, 0x81, 0, 0, 0];
    let text = Listing::new().offsets(true).list::<Op>(&bytes).unwrap();
    assert!(text.contains(".units 0x02, 0x81, 0x00, 0x00   ; 0x0002: Push 1, 0"), "{text}");
    assert_eq!(Op::assemble(text).unwrap(), bytes);
}

#[test]
fn the_verifier_goes_into_bodies() {
    let problems = Verifier::new(Op::decode_all(&[5, 5, 5, 2, 3, 1, 0, 0])).run().unwrap_err();
    assert_eq!(
        problems.to_string(),
        "at byte 0x4: in Loop.Loop: Skip: the target 0x1 is inside the instruction at 0x0\n\
         at byte 0x4: in Loop.Loop: Skip: control runs off the end of the code"
    );
}

#[test]
fn mistakes_in_and_after_a_body_are_all_found() {
    assert_eq!(
        mistakes(Op::assemble("x: Loop {\n Pus 1\n Skip x\n}\nLop {\n End\n}\nEnd 1\nLoop {")),
        [
            "2:2: unknown instruction `Pus`; did you mean `Push`?",
            "3:7: unknown label `x`",
            "5:1: unknown instruction `Lop`; did you mean `Loop`?",
            "8:5: expected the end of the line, found `1`",
            "9:6: this `{` is never closed",
        ]
    );
    assert_eq!(
        mistakes(Op::assemble("Embed 1, {\n Push 1, 2\n}, +0\nEmbed 1, { Yield }, +0")),
        [
            "2:10: Push, operand `1`: a field that version 1 lacks has another value than its default",
            "4:12: Yield: it does not exist in version 1"
        ]
    );
}

#[test]
fn a_builder_converts_a_body_and_an_encoder_refuses() {
    let old =
        opcodec::text::assemble::<Op>(loops(2).as_bytes(), || Version(1), &mut ()).unwrap().bytes;
    let op = Op::peek(&Reader::new(&old), &Version(1)).unwrap();
    assert_eq!(Op::encode_all([&op]).unwrap_err().kind(), ErrorKind::OtherContext);
    let mut code = Op::builder();
    code.emit(&op).end();
    assert_eq!(code.finish().unwrap(), Op::assemble(loops(2)).unwrap());
}

#[test]
fn every_tool_takes_the_deepest_regions_and_lays_each_out_once() {
    on_a_small_stack(|| {
        let old = opcodec::text::assemble::<Op>(loops(128).as_bytes(), || Version(1), &mut ())
            .unwrap()
            .bytes;
        let mut code = Op::builder();
        code.emit(&Op::peek(&Reader::new(&old), &Version(1)).unwrap()).end();
        let bytes = code.finish().unwrap();
        assert_eq!(Op::assemble(Op::disassemble(&bytes).unwrap()).unwrap(), bytes);
        Verifier::new(Op::decode_all(&bytes)).run().unwrap();
        assert_eq!(Op::decode(&bytes).unwrap().to_string().matches('{').count(), 128);

        let deeper = Op::encode_all([Op::Loop(Body::new(&bytes))]).unwrap();
        assert!(Op::disassemble(&deeper).unwrap().ends_with("deeper than the limit of 128\n"));
        assert!(mistakes(Op::assemble(loops(10_000)))[0].ends_with("deeper than the limit of 128"));
    });
}

#[test]
fn a_list_that_hides_a_body_in_a_box_is_refused() {
    #[derive(Clone, Operand)]
    struct Case<'a>(#[op(size = u8)] Body<'a, Switch<'a>>);

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Switch<'a>(#[op(count = u8)] List<'a, Box<Case<'a>>>);

    let error = Switch::decode(&[0, 1, 0]).err().unwrap();
    assert!(error.to_string().ends_with("cannot hold a `Body`; use a `Vec`"));
}

#[test]
fn code_that_is_cut_out_of_a_file_lists_as_the_same_code() {
    let file = [0xaa, 0xbb, 4, 4, 1, 3, 0x7f, 0];
    let (mut reader, mut text) = (Reader::<Bytes>::new(&file), String::new());
    reader.skip(2).unwrap();
    Listing::new().write::<Op>(reader, Version::default, &mut (), &mut text).unwrap();
    assert_eq!(text, "    .org 0x2\n    Goto L0\nL0:\n    Yield\n    Skip L0\n    End\n");
    assert_eq!(Op::assemble(&text).unwrap(), file[2..]);
}

#[test]
fn random_operands_come_back() {
    assert_eq!(opcodec::testing::check::<Op>().missed, [""; 0]);
}
