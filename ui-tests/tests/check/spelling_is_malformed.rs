use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(spelling("left_out {to}"))]
    #[op(spelling("typed {to}, {by}", by: u8))]
    #[op(spelling("hidden {to}", by = 0, other: u8))]
    #[op(spelling("both {to}, {by}", by = 0))]
    #[op(spelling("unknown {to}, {by}", expand = []))]
    #[op(spelling("misspelled {to}, {bye}"))]
    Add { to: u8, by: u8 },
}

fn main() {}
