use opcodec::{BigEndian, Bits, Body, Bytes, Fixed, Instruction, KeptWidth, Tagged, Uleb};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    Nop,
}

#[derive(Instruction)]
#[op(format = Tagged<Bits, Fixed<4>>)]
enum Packed<'a> {
    Sized(#[op(size = u8)] u16),
    Ordered(#[op(order = BigEndian)] u16),
    Padded(#[op(with = Uleb)] KeptWidth<u32>),
    Loop(#[op(size = u8)] Body<'a, Op>),
}

fn main() {}
