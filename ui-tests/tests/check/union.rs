use opcodec::Operand;

#[derive(Operand)]
union Raw {
    a: u8,
}

fn main() {}
