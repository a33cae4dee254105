use opcodec::schema::Anchor;
use opcodec::{Bytes, Instruction, Origin, Rel};

enum Nowhere {}

impl Origin for Nowhere {
    const ANCHOR: Anchor = Anchor::Start;
    const ALIGN: u32 = 0;
}

#[derive(Instruction)]
#[op(format = Bytes)]
struct Jump(Rel<u8, Nowhere>);

fn main() {}
