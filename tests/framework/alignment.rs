//! Gaps before aligned instructions, and branches whose sizes depend on padding.

use fastrand::Rng;
use opcodec::{
    Bits, Bytes, Decoder, Fixed, FromEnd, Instruction, Leb, MinimalLeb, Place, Reader, Rel,
    SignedVbr, Sleb, Tagged,
};

fn names<'a, I: Instruction<'a, Context = ()>>(code: &'a [u8]) -> Vec<&'static str> {
    I::decode_all(code).map(|op| op.unwrap().variant().name).collect()
}

#[test]
fn the_named_instruction_fills_a_gap() {
    #[derive(Instruction)]
    #[op(format = Bytes, fill = Self::Skip(0))]
    enum Op {
        Push(u16),
        Skip(u8),
        Halt,
        #[op(align = 8)]
        Data(u8),
    }

    let code = Op::assemble("Push 1\n Halt\n Data 7").unwrap();
    assert_eq!(names::<Op>(&code), ["Push", "Halt", "Skip", "Skip", "Data"]);
    let uneven = Op::assemble("Halt\n Data 7").unwrap_err().to_string();
    assert!(uneven.starts_with("line 2") && uneven.contains("no whole number"), "{uneven}");
}

#[test]
fn zeros_fill_a_gap_only_if_they_cannot_run_and_swallow_nothing() {
    #[derive(Instruction)]
    #[op(format = Bytes)]
    enum Op {
        Push(u16),
        Print,
        #[op(terminator)]
        Halt,
        #[op(align = 4)]
        Data(u8),
    }

    let error = |text: &str| Op::assemble(text).unwrap_err().to_string();
    assert!(error("Print\n Data 1").contains("could run"));
    assert!(error("Print\n Halt\n Data 1").contains("swallows it"));
    assert_eq!(Op::assemble("Halt\n Data 1").unwrap(), [2, 0, 0, 0, 3, 1]);
    assert_eq!(Op::assemble(".units 2\n Data 1").unwrap(), [2, 0, 0, 0, 3, 1]);
    assert_eq!(Op::assemble("Push 1\n Print\n Data 1").unwrap(), [0, 1, 0, 1, 3, 1]);
}

#[derive(Debug, Clone, Copy, PartialEq, Instruction)]
#[op(format = Bytes, bits = "code:8", fill = Self::Nop)]
enum Op {
    Nop,
    Sleb(#[op(with = Sleb)] Rel<i32, FromEnd>),
    Leb(#[op(with = Leb<32>)] Rel<i32>),
    Vbr(#[op(with = SignedVbr<8>)] Rel<i32, FromEnd>),
    #[op(bits = ["4:8, _0:8", "5:8, _0:32"])]
    Forms(Rel<i32, FromEnd>),
    #[op(code = 6)]
    Minimal(#[op(with = MinimalLeb<32>)] Rel<i32, FromEnd>),
    Short(Rel<i8>),
    Table(#[op(align = 4)] u8),
    #[op(align = 8)]
    Data,
    #[op(pad = _0)]
    Skip(u8),
}

impl Op {
    fn target(self, at: Place) -> Option<u64> {
        match self {
            Self::Sleb(to) | Self::Vbr(to) | Self::Forms(to) | Self::Minimal(to) => to.resolve(at),
            Self::Leb(to) => to.resolve(at),
            Self::Short(to) => to.resolve(at),
            _ => None,
        }
    }
}

/// A mnemonic, and the index of the line that it branches to or else its operand.
type Line = (&'static str, usize);

fn is_branch(name: &str) -> bool {
    !["Table", "Data", "Skip"].contains(&name)
}

fn random_lines(random: &mut Rng, count: usize, branches: &[&'static str]) -> Vec<Line> {
    let line = |index: usize| match random.u8(..8) {
        0..4 => {
            let to = (index + random.usize(..12)).saturating_sub(6).min(count);
            (*random.choice(branches).unwrap(), to)
        }
        4 => ("Table", 0),
        5 => ("Data", 0),
        _ => ("Skip", [24, 50, 110][random.usize(..3)] + random.usize(..14)),
    };
    (0..count).map(line).collect()
}

/// Whether the lines assemble. If they do, each branch lands on its line.
fn assembles(lines: &[Line]) -> bool {
    let text = lines.iter().enumerate().map(|(index, &(name, operand))| match name {
        "Data" => format!("l{index}: Data\n"),
        _ => format!("l{index}: {name} {}{operand}\n", if is_branch(name) { "l" } else { "" }),
    });
    let text = text.collect::<String>() + &format!("l{}:", lines.len());
    let Ok(code) = Op::assemble(&text) else { return false };
    let (mut decoder, mut placed) = (Op::decode_all(&code), Vec::new());
    while let (start, Some(op)) = (decoder.position(), decoder.next()) {
        let at = Place::new(start, decoder.position());
        placed.extend(Some((op.unwrap(), at)).filter(|(op, _)| *op != Op::Nop));
    }
    assert_eq!(placed.len(), lines.len());
    for (&(name, to), (op, at)) in lines.iter().zip(&placed) {
        let landing = placed.get(to).map_or(code.len() as u64, |(_, at)| at.start());
        assert_eq!(op.variant().name, name);
        assert_eq!(op.target(*at), is_branch(name).then_some(landing), "{text}");
    }
    assert_eq!(Op::assemble(Op::disassemble(&code).unwrap()).unwrap(), code);
    true
}

#[test]
fn branches_that_can_be_held_long_always_settle() {
    let mut random = Rng::with_seed(3);
    for count in (2..40).cycle().take(600) {
        let lines = random_lines(&mut random, count, &["Sleb", "Leb", "Vbr", "Forms"]);
        assert!(assembles(&lines), "{lines:?}");
    }
}

/// Whether the lines have a layout in which `is_long` says which branches take their second size.
fn is_layout(lines: &[Line], is_long: impl Fn(usize) -> bool) -> bool {
    let (mut places, mut end) = (Vec::new(), 0usize);
    for (index, &(name, operand)) in lines.iter().enumerate() {
        let start = if name == "Data" { end.next_multiple_of(8) } else { end };
        end = match name {
            "Table" => (start + 1).next_multiple_of(4) + 1,
            "Data" => start + 1,
            "Skip" => start + 2 + operand,
            "Forms" if is_long(index) => start + 5,
            "Minimal" if is_long(index) => start + 3,
            _ => start + 2,
        };
        places.push([start as i64, end as i64]);
    }
    places.push([end as i64; 2]);
    lines.iter().zip(&places).enumerate().all(|(index, (&(name, to), [start, end]))| match name {
        "Short" => i8::try_from(places[to][0] - start).is_ok(),
        "Forms" => is_long(index) || i8::try_from(places[to][0] - end).is_ok(),
        "Minimal" => is_long(index) != (-64..64).contains(&(places[to][0] - end)),
        _ => true,
    })
}

#[test]
fn short_code_assembles_exactly_if_it_has_a_layout() {
    let (mut random, mut counts) = (Rng::with_seed(4), [0; 2]);
    for _ in 0..1500 {
        let lines = random_lines(&mut random, 7, &["Minimal", "Minimal", "Forms", "Short"]);
        let has_layout = (0..1 << 7).any(|long| is_layout(&lines, |index| long >> index & 1 == 1));
        assert_eq!(assembles(&lines), has_layout, "{lines:?}");
        counts[usize::from(has_layout)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_branch_on_the_edge_takes_a_spare_byte_or_is_named() {
    // In two bytes it is 64 from the end, which needs three. In three it is 63.
    let text = |name| format!("{name} end\n Table 0\n Skip 59\n end:");
    assert_eq!(Op::assemble(text("Sleb")).unwrap()[..3], [1, 0xbf, 0]);
    let error =
        Op::assemble(format!("Data\n Skip 5\n{}", text("Minimal"))).unwrap_err().to_string();
    assert!(error.starts_with("line 3") && error.contains("keeps changing its size"), "{error}");
}

#[test]
fn spare_chunks_work_in_a_stream_of_bits() {
    #[derive(Instruction)]
    #[op(format = Tagged<Bits, Fixed<2>>)]
    enum Op {
        Jump(#[op(with = SignedVbr<4>)] Rel<i16, FromEnd>),
        Table(#[op(align = 16)] bool),
        #[op(pad = _0)]
        Skip(#[op(with = Fixed<6>)] u8),
    }

    for skipped in 0..20 {
        let mut code = Op::builder();
        let end = code.new_label();
        code.jump(end).table(true).skip(skipped).bind_label(end);
        let built = code.finish_in(&()).unwrap();
        let (end, bytes) = (built.position_of(end), built.into_bytes());
        let mut decoder = Decoder::new(Reader::new(&bytes), ());
        let Some(Ok(Op::Jump(to))) = decoder.next() else { panic!("no jump") };
        assert_eq!(to.resolve(Place::new(0, decoder.position())), end);
    }
}
