use opcodec::Operand;

const MAGIC: u32 = 0x564d;

#[derive(Operand)]
#[op(magic = MAGIC)]
struct Program {
    entry: u8,
}

fn main() {}
