use opcodec::Operand;

#[derive(Operand)]
#[op(magic = b"VM", prefix = "p")]
struct Program {
    entry: u8,
}

#[derive(Operand)]
#[op(magic = b"VM", text = "<{entry}>")]
struct Script {
    entry: u8,
}

fn main() {}
