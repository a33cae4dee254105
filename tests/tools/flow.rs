//! The verifier and the graph, on sets that give them no code.

use opcodec::graph::{Block, Graph};
use opcodec::text::Listing;
use opcodec::verify::Verifier;
use opcodec::{Abs, Bytes, FromLabel, Instruction, List, Operand, Reader, Rel, Words32};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op<'a> {
    #[op(terminator)]
    Halt,
    Push(u8),
    JumpIf {
        to: Rel<i8>,
    },
    #[op(terminator)]
    Switch {
        #[op(count = u8)]
        cases: List<'a, Abs<u8>>,
        default: Abs<u8>,
    },
    Entry(Rel<i8, FromLabel>),
}

#[derive(Clone, Copy, Operand)]
struct Name(u8);

#[derive(Clone, Copy, Operand)]
struct Other(u8);

#[derive(Instruction)]
#[op(format = Words32)]
enum Named {
    Label(#[op(def)] Name),
    #[op(terminator)]
    Goto(#[op(target)] Name),
    Define(#[op(def)] Other),
    Break(#[op(target)] u8),
}

fn problems(code: &[u8]) -> String {
    Verifier::new(Op::decode_all(code)).run().map_or_else(|all| all.to_string(), |()| String::new())
}

/// Each block as `name: lines -> edges`.
fn outline(graph: &Graph) -> Vec<String> {
    let block = |block: &Block| {
        let edges = block.edges.iter().map(|edge| format!(" {}>{}", edge.label, edge.to));
        format!("{}: {}{}", block.name, block.lines.join("; "), String::from_iter(edges))
    };
    graph.blocks.iter().map(block).collect()
}

#[test]
fn each_way_that_a_branch_can_miss() {
    let jump = |to: i8| problems(&[1, 9, 2, to as u8, 0]);
    assert_eq!([jump(-2), jump(0), jump(2)], ["", "", ""]);
    let said = |rest| format!("at byte 0x2: JumpIf, operand `to`: the target {rest}");
    assert_eq!(jump(-1), said("0x1 is inside the instruction at 0x0"));
    assert_eq!(jump(3), said("0x5 is past the last instruction"));
    assert_eq!(jump(-3), said("is outside the code"));
    assert!(problems(&[3, 2, 0, 1, 0]).contains("operand `cases`: the target 0x1 is inside"));
    assert_eq!(problems(&[4, 0x80, 0]), "", "it counts from a label that the code does not tell");
}

#[test]
fn the_end_of_the_code() {
    assert_eq!(problems(&[0, 1, 9]), "at byte 0x1: Push: control runs off the end of the code");
    assert_eq!(problems(&[]), "at byte 0x0: the code has no instruction");
    let open = |code| Verifier::new(Op::decode_all(code)).open_end(true).run().is_ok();
    assert_eq!([open(&[]), open(&[2, 2]), open(&[2, 3])], [true, true, false]);

    #[derive(Instruction)]
    #[op(format = Bytes)]
    struct Draw(u8);
    assert!(Verifier::new(Draw::decode_all(&[0, 1])).run().is_ok());
}

#[test]
fn nothing_is_said_of_code_past_an_undecodable_instruction() {
    let found = problems(&[2, 1, 2, 9, 0x7f, 0]);
    let lines: Vec<_> = found.lines().collect();
    assert_eq!(lines[1..], ["at byte 0x4: unknown opcode 127 (0x7f)"]);
    assert!(lines[0].ends_with("the target 0x1 is inside the instruction at 0x0"));
}

#[test]
fn entries_and_code_after_a_header() {
    let mut code = Reader::new(&[0xff, 2, 0xff, 0]);
    code.skip(1).unwrap();
    let verifier = Verifier::new(opcodec::Decoder::<Op>::new(code, ()));
    assert_eq!(
        verifier.entry(1).entry(2).run().unwrap_err().to_string(),
        "at byte 0x1: JumpIf, operand `to`: the target 0x0 is before the first instruction\n\
         at byte 0x2: the entry point is inside the instruction at 0x1"
    );
}

#[test]
fn rules_keep_state_and_problems_are_capped() {
    let (code, mut depth) = ([[1, 7].repeat(30), vec![0]].concat(), 0);
    let rule = |op: &Op, _| {
        depth += u32::from(matches!(op, Op::Push(_)));
        if depth > 5 { Err(format!("the stack is {depth} deep")) } else { Ok(()) }
    };
    let found = Verifier::new(Op::decode_all(&code)).rule(rule).run().unwrap_err();
    let first = found.iter().next().unwrap();
    assert_eq!((first.position(), first.message()), (Some(10), "the stack is 6 deep"));
    assert_eq!((found.count(), found.iter().len()), (26, 20));
    assert!(found.to_string().ends_with("\nand 6 more"));
}

#[test]
fn a_numbered_label_is_the_instruction_that_defines_it() {
    let code = Named::assemble("Define 2\nLabel 1\nBreak 9\nGoto 1\nGoto 2").unwrap();
    assert_eq!(
        Verifier::new(Named::decode_all(&code)).run().unwrap_err().to_string(),
        "at word 8 (byte 0x20): Goto: no instruction defines Name 2"
    );
    let graph = Graph::of::<Named>(&code).unwrap();
    assert_eq!(
        outline(&graph)[..2],
        ["0x0000: Define 2 >2", "0x0002: Label 1; Break 9; Goto 1 >2"]
    );
    assert!(graph.dot().to_string().contains("[label=\"missing\" style=dashed]"));
}

#[test]
fn blocks_end_at_branches_and_start_at_labels() {
    let source = "Push 1\n a: Push 2\n JumpIf c\n Switch [a, c], b\n b: Halt\n Push 3\n c: Push 4";
    let code = Op::assemble(source).unwrap();
    assert_eq!(
        outline(&Graph::of::<Op>(&code).unwrap()),
        [
            "0x0000: Push 1 >2",
            "L0: Push 2; JumpIf L2 to>14 next>6",
            "0x0006: Switch [L0, L2], L1 cases[0]>2 cases[1]>14 default>11",
            "L1: Halt",
            "0x000c: Push 3 >14",
            "L2: Push 4 >16",
            "end: ",
        ]
    );
    let named = Listing::new().label(0, "main").graph::<Op>(Reader::new(&code), || (), &mut ());
    assert_eq!(named.unwrap().blocks[0].name, "main");
    assert!(Graph::of::<Op>(&[]).unwrap().blocks.is_empty());
    assert!(Graph::of::<Op>(&[0, 1]).is_err());
}

#[test]
fn code_verifies_exactly_when_its_graph_is_closed() {
    let (mut random, mut verified) = (fastrand::Rng::with_seed(5), 0);
    for _ in 0..20_000 {
        let code: Vec<_> = (0..random.usize(1..9)).map(|_| random.u8(..5)).collect();
        let is_closed = Graph::of::<Op>(&code).is_ok_and(|graph| {
            let is_code = |to| graph.blocks.iter().any(|it| it.id == to && !it.lines.is_empty());
            graph.blocks.iter().flat_map(|block| &block.edges).all(|edge| is_code(edge.to))
        });
        assert_eq!(problems(&code).is_empty(), is_closed, "{code:?}");
        verified += u32::from(is_closed);
    }
    assert!((1000..19_000).contains(&verified));
}

#[test]
fn text_stays_text_for_graphviz_and_a_huge_block_is_cut() {
    let (mut graph, mut block) =
        (Graph::new("a\"] b\\N &lt;\n\x1b"), Block::new(0, "x".repeat(300)));
    block.lines = (0..2500).map(|line| line.to_string()).collect();
    graph.blocks.push(block);
    let dot = graph.dot().to_string();
    assert!(dot.contains(r#"label="a\"] b\\N &amp;lt;\\n\\u{1b}""#), "{dot}");
    assert!(dot.contains(&format!("\"{}...:", "x".repeat(200))));
    assert!(dot.contains("  999\\l\"\n      + \"  ... 500 more\\l\"\n      + \"  1500\\l"));
}
