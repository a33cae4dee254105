use opcodec::{Bytes, Fixed, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
struct Push(#[op(with = Fixed<0>)] u8);

fn main() {
    let _ = Push::decode(&[]);
}
