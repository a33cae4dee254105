use opcodec::{Body, Bytes, Instruction, Operand, Version};

#[derive(Clone, Default)]
struct Mode;

impl From<Mode> for Version {
    fn from(_: Mode) -> Self {
        Self(1)
    }
}

#[derive(Instruction)]
#[op(format = Bytes, context = Version)]
enum Op {
    Nop,
}

#[derive(Operand)]
struct Function<'a>(#[op(context = Mode)] Body<'a, Op, Mode>);

fn main() {}
