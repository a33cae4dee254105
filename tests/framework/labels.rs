//! The builder, and branch targets of each kind.

use opcodec::{
    Abs, Bytes, Context, ErrorKind, Fixed, FromEnd, FromStart, Instruction, List, Operand, Owned,
    Place, Rel, Sleb, Str, Version, Words16,
};

#[derive(Debug, Clone, Copy, PartialEq, Operand)]
struct Case {
    value: u8,
    to: Rel<i8>,
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    Nop,
    Near(Rel<i8>),
    Far(Abs<u16>),
    Next(Rel<i8, FromEnd>),
    Even(Rel<i8, FromStart, 2>),
    Back(Rel<u8, FromEnd, -1>),
    Narrow(#[op(with = Fixed<4>)] Rel<i8>),
    Flexible(#[op(with = Sleb)] Rel<i32>),
    Switch {
        #[op(count = u8)]
        cases: List<'a, Case>,
        default: Abs<u8>,
    },
    Print(Str<'a>),
    Finish,
    Drop,
}

fn refusal(build: impl FnOnce(&mut opcodec::Builder<Op<'static>>)) -> String {
    let mut code = Op::builder();
    build(&mut code);
    code.finish().unwrap_err().to_string()
}

#[test]
fn each_kind_of_target_stores_its_own_distance() {
    let mut code = Op::builder();
    let (top, end) = (code.nop().label_here(), code.new_label());
    code.near(top).near(end).far(end).next(top).back(top).nop().even(top).bind_label(end);
    assert_eq!(code.finish().unwrap(), [0, 1, 0, 1, 12, 2, 15, 0, 3, 0xf7, 5, 11, 0, 4, 0xfa]);
}

#[test]
fn labels_stand_in_lists_and_groups_that_the_builder_outlives() {
    let mut code = Op::builder();
    let (top, end) = (code.label_here(), code.new_label());
    {
        let cases = vec![Case { value: 5, to: top.into() }, Case { value: 6, to: end.into() }];
        code.switch(&cases, end).print(String::from("a").as_str());
    }
    code.bind_label(end).finish_().drop();
    assert_eq!(code.finish().unwrap(), [8, 2, 5, 0, 6, 10, 10, 9, b'a', 0, 10, 11]);
}

#[test]
fn a_number_and_a_ready_instruction_pass_through() {
    let mut code = Op::builder();
    code.near(Rel::new(-7)).emit(&Op::Far(Abs::new(0x1234)));
    assert_eq!(code.finish().unwrap(), [1, 0xf9, 2, 0x34, 0x12]);
}

#[test]
fn mistakes_with_labels_name_the_instruction() {
    let unbound = refusal(|code| {
        let (top, nowhere) = (code.label_here(), code.new_label());
        code.nop().switch(&[Case { value: 0, to: top.into() }], nowhere);
    });
    assert_eq!(unbound, "at byte 0x1: Switch, operand `default`: label 1 is never bound");
    let twice = refusal(|code| {
        let top = code.label_here();
        code.nop().bind_label(top).nop().near(top);
    });
    assert_eq!(twice, "at byte 0x2: Near, operand `0`: label 0 is bound twice");
    let twice_and_unused = refusal(|code| {
        let top = code.label_here();
        code.nop().bind_label(top).drop();
    });
    assert_eq!(twice_and_unused, "at byte 0x1: Drop: label 0 is bound twice");
    let odd = refusal(|code| {
        let top = code.label_here();
        code.nop().even(top);
    });
    assert_eq!(
        odd,
        "at byte 0x1: Even, operand `0`: the label's distance of -1 is not a multiple of 2"
    );
    let forward = refusal(|code| {
        let end = code.new_label();
        code.back(end).nop().bind_label(end);
    });
    assert_eq!(
        forward,
        "at byte 0x0: Back, operand `0`: the label is out of range, at a distance of 1"
    );
}

#[test]
fn another_builder_s_label_is_refused() {
    let stray = Op::builder().label_here();
    let used = refusal(|code| {
        code.label_here();
        code.near(stray);
    });
    assert_eq!(used, "at byte 0x0: Near, operand `0`: a label of another builder is used here");
    let bound = refusal(|code| {
        code.new_label();
        code.bind_label(stray).nop();
    });
    assert_eq!(bound, "at byte 0x0: Nop: a label of another builder is used here");
}

#[test]
fn a_label_reaches_exactly_as_far_as_its_operand() {
    let across = |nops, make: fn(Rel<i8>) -> Op<'static>| {
        let mut code = Op::builder();
        let end = code.new_label();
        code.emit(&make(end.into()));
        (0..nops).for_each(|_| _ = code.nop());
        code.bind_label(end);
        code.finish().map(|bytes| bytes[1]).map_err(|error| error.kind())
    };
    assert_eq!(across(125, Op::Near), Ok(127));
    assert_eq!(across(126, Op::Near), Err(ErrorKind::LabelOutOfRange { distance: 128 }));
    assert_eq!(across(5, Op::Narrow), Ok(7));
    assert_eq!(across(6, Op::Narrow), Err(ErrorKind::TooWide { value: 8, bits: 4 }));
}

#[test]
fn only_a_builder_encodes_a_label() {
    let label = Op::builder().new_label();
    for op in [Op::Near(label.into()), Op::Narrow(label.into()), Op::Flexible(label.into())] {
        let kind = crate::expect::refusal(op);
        assert_eq!(kind, crate::expect::invalid("only a builder can encode a label"));
        assert_eq!(Owned::new(&op).get(), op);
    }
}

#[test]
fn targets_of_varying_size_land_on_their_labels() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..50 {
        let mut code = Op::builder();
        let labels: Vec<_> = (0..random.usize(1..300)).map(|_| code.new_label()).collect();
        let aims: Vec<_> = labels.iter().map(|_| random.usize(..labels.len())).collect();
        for (&label, &aim) in labels.iter().zip(&aims) {
            code.bind_label(label).flexible(labels[aim]);
        }
        let bytes = code.finish().unwrap();
        let (mut decoder, mut found) = (Op::decode_all(&bytes), Vec::new());
        while let (start, Some(op)) = (decoder.position(), decoder.next()) {
            let Ok(Op::Flexible(to)) = op else { panic!("{op:?}") };
            found.push((start, to.resolve(Place::new(start, decoder.position())).unwrap()));
        }
        assert_eq!(found.len(), aims.len());
        assert!(found.iter().zip(&aims).all(|(&(_, to), &aim)| to == found[aim].0));
    }
}

#[test]
fn the_context_follows_the_instructions_in_each_pass() {
    #[derive(Clone, Default)]
    struct Lanes(u8);

    impl Context for Lanes {}

    #[derive(Instruction)]
    #[op(format = Words16, context = Lanes)]
    enum Wide<'a> {
        #[op(then = cx.0 += 1)]
        Widen,
        Table(#[op(len = cx.0)] List<'a, Abs<u32>>),
    }

    let mut code = Wide::builder();
    let end = code.new_label();
    code.widen().table(&[end, end].map(Abs::from)).bind_label(end);
    let built = code.finish_in(&Lanes(1)).unwrap();
    assert_eq!(built.position_of(end), Some(6));
    assert_eq!(built.into_bytes(), [0, 0, 1, 0, 6, 0, 0, 0, 6, 0, 0, 0]);
}

#[test]
fn an_instruction_that_cannot_be_encoded_is_reported_at_the_end() {
    #[derive(Instruction)]
    #[op(format = Bytes, context = Version, builder = Emit, no_handler)]
    enum Versioned {
        Nop,
        #[op(versions = 2..)]
        Yield,
    }

    let mut code = Versioned::builder();
    Emit::nop(&mut code).yield_().nop();
    let error = code.finish_in(&Version(1)).unwrap_err();
    assert_eq!(error.to_string(), "at byte 0x1: Yield: it does not exist in version 1");
}

#[test]
fn targets_print_and_have_their_role() {
    let cases = [Case { value: 1, to: Rel::new(4) }, Case { value: 2, to: Rel::new(-4) }];
    let switch = Op::Switch { cases: List::new(&cases), default: Abs::new(9) };
    assert_eq!(switch.to_string(), "Switch [(1, +4), (2, -4)], @9");
    assert_eq!(switch.variant().fields[1].role(), Some(opcodec::schema::Role::Target));
}

#[test]
fn no_method_of_the_builder_hides_that_of_a_variant() {
    #[derive(Instruction)]
    #[op(format = Bytes)]
    enum Taken {
        Emit,
        NewLabel,
        BindLabel,
        LabelHere,
        Distance,
        Finish,
        FinishIn,
        FinishOrReplace,
    }

    let mut code = Taken::builder();
    code.emit_().new_label_().bind_label_().label_here_().distance_();
    code.finish_().finish_in_().finish_or_replace_();
    assert_eq!(code.finish().unwrap(), [0, 1, 2, 3, 4, 5, 6, 7]);
}
