use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
struct Push<T>(T);

fn main() {
    let _ = Push::<Option<u8>>::SCHEMA.name;
}
