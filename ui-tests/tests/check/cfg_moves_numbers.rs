use opcodec::{Bytes, Instruction, Operand};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
    #[cfg(not(false))]
    #[op(code = 9)]
    Break,
    Add,
    Sub,
}

#[derive(Instruction)]
#[op(format = Bytes, bits = "code:8")]
enum Patterned {
    #[cfg(not(false))]
    Break,
    #[op(bits = "0xff:8")]
    Halt,
    Add,
}

#[derive(Operand)]
enum Mode {
    #[cfg(not(false))]
    Checked,
    Fast,
}

#[derive(Operand)]
#[op(mask = u8)]
struct Access {
    #[cfg(not(false))]
    traced: bool,
    volatile: bool,
}

fn main() {}
