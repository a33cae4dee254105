use opcodec::Operand;

#[derive(Operand)]
#[op(mask = u8)]
struct Flags {
    a: bool,
    #[op(when = a)]
    b: Option<u8>,
}

fn main() {}
