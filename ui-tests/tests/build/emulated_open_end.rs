use opcodec::*;

#[derive(Instruction)]
#[op(format = ToEnd<Bytes>)]
struct Op(Option<u8>);

impl OpHandler for () {
    type Output = ();
    type Error = ();

    fn op(&mut self, _: Place, _: Option<u8>) -> Result<Flow<()>, ()> {
        Ok(Flow::Continue)
    }
}

fn main() {
    Emulator::<Op>::new(0, ());
}
