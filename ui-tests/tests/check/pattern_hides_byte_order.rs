use opcodec::{BigEndian, Bytes, Instruction};

type Big = Bytes<BigEndian>;

#[derive(Instruction)]
#[op(format = Big)]
enum Op {
    #[op(bits = "1:16")]
    Nop,
}

fn main() {}
