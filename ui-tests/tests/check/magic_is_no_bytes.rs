use opcodec::Operand;

#[derive(Operand)]
#[op(magic = "VM")]
struct Text {
    entry: u8,
}

#[derive(Operand)]
#[op(magic = 0x564d)]
struct Number {
    entry: u8,
}

fn main() {}
