//! The scripting example beside a hand-written loop on the same handlers.

use std::time::Instant;

use opcodec::{File, Flow, Place, Rel};
use opcodec_benches::record;
use opcodec_examples::script::compiler::compile;
use opcodec_examples::script::file::{ConstantId, FunctionId, OpHandler, Script};
use opcodec_examples::script::machine::{Machine, prepare};

const PROGRAMS: [(&str, &str); 3] = [
    ("script: fibonacci", include_str!("../../../examples/script/programs/fibonacci.script")),
    ("script: takeuchi", include_str!("../../../examples/script/programs/takeuchi.script")),
    ("script: closures", include_str!("../../../examples/script/programs/closures.script")),
];

/// Each arm follows its own handler's flow, so that the compiler sees which can come of it.
#[inline(never)]
fn by_match(script: &Script<'_>, vm: &mut Machine) -> Option<()> {
    let bodies = Vec::from_iter(script.functions.iter().map(|it| it.code.bytes()));
    let (mut code, mut pc) = (*bodies.first()?, 0);
    macro_rules! run {
        ($handler:ident $(, $byte:ident)* => $($operand:expr),*) => {{
            let [_, $($byte),*] = *code.get(pc..)?.first_chunk()?;
            let end = pc + 1 + <[u8]>::len(&[$($byte),*]);
            pc = match vm.$handler(Place::new(pc as u64, end as u64), $($operand),*).ok()? {
                Flow::Jump(position) => position as usize,
                Flow::Enter { body, position } => {
                    code = bodies.get(body as usize)?;
                    position as usize
                }
                Flow::Stop(()) => return Some(()),
                _ => end,
            };
        }};
    }
    let target = |low, high| Rel::new(i16::from_le_bytes([low, high]));
    loop {
        match *code.get(pc)? {
            0 => run!(nil =>),
            1 => run!(integer, number => number as i8),
            2 => run!(constant, low, high => ConstantId(u16::from_le_bytes([low, high]))),
            3 => run!(pop, count => count),
            4 => run!(get, slot => slot),
            5 => run!(set, slot => slot),
            6 => run!(get_global, index => index),
            7 => run!(set_global, index => index),
            8 => run!(captured, index => index),
            9 => run!(new_cell =>),
            10 => run!(load =>),
            11 => run!(store =>),
            12 => {
                run!(closure, low, high, cells => FunctionId(u16::from_le_bytes([low, high])), cells)
            }
            // It cannot change its code, so it gets the faster of the two additions for both.
            13 | 14 => run!(add_integers =>),
            15 => run!(subtract =>),
            16 => run!(multiply =>),
            17 => run!(divide =>),
            18 => run!(less =>),
            19 => run!(equal =>),
            20 => run!(jump, low, high => target(low, high)),
            21 => run!(jump_unless, low, high => target(low, high)),
            22 => run!(call, count => count),
            23 => run!(return_ =>),
            24 => run!(try_, low, high => target(low, high)),
            25 => run!(end_try =>),
            26 => run!(throw =>),
            27 => run!(print =>),
            _ => return None,
        }
    }
}

pub(crate) fn race() {
    type Loop = fn(&Script<'_>, &mut Machine) -> Option<()>;
    let prepared: Loop = |script, machine| machine.run(&mut prepare(script).ok()?).ok();
    for (name, source) in PROGRAMS.repeat(30) {
        let bytes = compile(source).expect("it compiles");
        let script = Script::from_bytes(&bytes).expect("it is whole");
        let [ours, theirs] =
            [("opcodec", prepared), ("a match", by_match)].map(|(contender, run)| {
                let mut machine = Machine::new(&script);
                let start = Instant::now();
                run(&script, &mut machine).expect("the script is right");
                record(name, contender, start.elapsed().as_secs_f64());
                machine.output
            });
        assert!(ours == theirs && !ours.is_empty());
    }
}
