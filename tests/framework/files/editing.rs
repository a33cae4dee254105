//! Changing code that has branches.

use opcodec::{Abs, Body, Bytes, File, Instruction, List, Operand, Rel, Sleb};

#[derive(Debug, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Nop,
    Mark(u16),
    Jump(#[op(with = Sleb)] Rel<i32>),
    Near(Rel<i8>),
    Table(#[op(count = u8)] List<'a, Abs<u16>>),
}

#[test]
fn a_decoded_branch_is_not_emitted_as_it_is() {
    for text in ["Jump x\nNop\nx: Mark 1", "x: Table [x]"] {
        let (bytes, mut code) = (Op::assemble(text).unwrap(), Op::builder());
        code.emit(&Op::decode(&bytes).unwrap());
        assert!(
            code.finish().unwrap_err().to_string().contains("its target was decoded"),
            "{text}"
        );
    }
    let mut code = Op::builder();
    code.near(Rel::new(2)).nop();
    assert_eq!(code.finish().unwrap(), [3, 2, 0]);
}

/// Each line has a label. A mark that is a multiple of 3 is deleted, and one of 5 gets 40 more lines.
#[test]
fn an_edit_gives_what_the_edited_text_assembles_to() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..200 {
        let count = random.u16(1..60);
        let (mut old, mut new) = (String::new(), String::new());
        for index in 0..count {
            let [one, two] = [(); 2].map(|()| random.u16(..=count));
            let line = match random.u8(..4) {
                0 => format!("Jump l{one}\n"),
                1 => format!("Table [l{one}, l{two}]\n"),
                _ => format!("Mark {index}\n"),
            };
            let changed = match line.starts_with("Mark") {
                true if index % 3 == 0 => "\n".into(),
                true if index % 5 == 0 => "Nop\n".repeat(40) + &line,
                _ => line.clone(),
            };
            old += &format!("l{index}: {line}");
            new += &format!("l{index}: {changed}");
        }
        let [old, new] = [old, new].map(|text| {
            opcodec::text::assemble::<Op>(format!("{text}l{count}:").as_bytes(), || (), &mut ())
                .unwrap()
        });
        let edited = Body::<Op>::new(&old.bytes).edit(|op, _, code| {
            match op {
                Op::Mark(index) if index % 3 == 0 => return Ok(()),
                Op::Mark(index) if index % 5 == 0 => (0..40).for_each(|_| _ = code.nop()),
                _ => {}
            }
            code.emit(op);
            Ok(())
        });
        let edited = edited.unwrap();
        assert_eq!(edited.body().bytes(), new.bytes);
        for (label, position) in old.labels {
            assert_eq!(edited.moved(position).unwrap().start(), new.labels[&label]);
        }
    }
}

#[test]
fn a_side_table_follows_what_is_left() {
    let bytes = Op::assemble("Nop\nMark 1").unwrap();
    let edited = Body::<Op>::new(&bytes).edit(|op, _, code| {
        if let Op::Mark(_) = op {
            code.emit(op);
        }
        Ok(())
    });
    let follow = |old| edited.as_ref().unwrap().follow(Abs::<u8>::new(old));
    assert_eq!([0, 1, 4].map(follow), [Ok(None), Ok(Some(Abs::new(0))), Ok(Some(Abs::new(3)))]);
    assert!(follow(2).is_err());
    assert_eq!(edited.unwrap().follow_or_next(Abs::<u8>::new(0)), Ok(Abs::new(0)));
}

#[test]
fn what_cannot_be_kept_is_an_error_at_the_old_instruction() {
    let failure = |text: &str| {
        let bytes = Op::assemble(text).unwrap();
        let edited = Body::<Op>::new(&bytes).edit(|op, _, code| {
            (0..200).for_each(|_| _ = code.nop());
            code.emit(op);
            Ok(())
        });
        edited.unwrap_err().to_string()
    };
    assert_eq!(
        failure("Nop\nNear +1"),
        "at byte 0x1: Near: no instruction of this code starts at its target"
    );
    assert_eq!(
        failure("x: Nop\nNear x"),
        "at byte 0x1: Near, operand `0`: the label is out of range, at a distance of -401"
    );
}

#[test]
fn a_side_table_that_was_left_behind_is_refused() {
    #[derive(Operand)]
    #[op(magic = b"")]
    struct Script<'a> {
        #[op(within = code)]
        entry: Abs<u8>,
        #[op(size = u8)]
        code: Body<'a, Op<'a>>,
    }

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Run<'a>(Script<'a>);

    let bytes = Script::assemble(".entry x\ncode: Nop\nx: Mark 1").unwrap();
    let old = Script::from_bytes(&bytes).unwrap();
    let with_nops = |count| {
        let edited = old.code.edit(|op, _, code| {
            (0..count).for_each(|_| _ = code.nop());
            code.emit(op);
            Ok(())
        });
        edited.unwrap()
    };
    let (same, longer) = (with_nops(0), with_nops(1));
    assert_eq!(Script { code: same.body(), ..old }.to_bytes().unwrap(), bytes);
    let entry = longer.follow(old.entry).unwrap().unwrap();
    assert_eq!(Script { entry, code: longer.body() }.to_bytes().unwrap()[0], 2);

    let (stale, mut outer) = (Script { code: longer.body(), ..old }, Run::builder());
    assert_eq!(stale.to_bytes().unwrap_err().path(), "entry");
    outer.emit(&Run(stale));
    assert!(outer.finish().unwrap_err().to_string().ends_with("`Edited::follow`"));
}
