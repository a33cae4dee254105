use opcodec::{Bytes, Instruction, skip_others};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

#[skip_others]
struct Counter;

macro_rules! methods {
    () => {
        fn otherwise(&mut self, _: OpCode) {}
    };
}

#[skip_others]
impl OpVisitor for Counter {
    type Output = ();

    methods!();
}

#[skip_others(all)]
impl OpVisitor for () {
    type Output = ();

    fn otherwise(&mut self, _: OpCode) {}
}

fn main() {}
