use opcodec::{Bytes, Instruction, Operand};

#[derive(Operand)]
#[op(magic = b"VM", defined_once)]
enum Header {
    One(#[op(file_version = 1)] u8),
    Two(#[op(key)] u8),
}

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Line(#[op(within = code)] u8),
}

fn main() {}
