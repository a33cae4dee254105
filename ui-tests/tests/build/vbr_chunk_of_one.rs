use opcodec::{Bytes, Instruction, Vbr};

#[derive(Instruction)]
#[op(format = Bytes)]
struct Push(#[op(with = Vbr<1>)] u8);

fn main() {
    let _ = Push::decode(&[]);
}
