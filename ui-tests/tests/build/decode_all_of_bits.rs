use opcodec::{Bits, Instruction, Tagged};

#[derive(Instruction)]
#[op(format = Tagged<Bits, u8>)]
struct Nop;

fn main() {
    Nop::decode_all(&[]);
}
