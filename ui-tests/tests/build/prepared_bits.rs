use opcodec::*;

#[derive(Instruction)]
#[op(format = Bits)]
struct Op;

impl OpHandler for () {
    type Output = ();
    type Error = ();

    fn op(&mut self, _: Place) -> Result<Flow<()>, ()> {
        Ok(Flow::Continue)
    }
}

fn main() {
    Prepared::<Op, ()>::new(Reader::new(&[]), Default::default()).unwrap();
}
