use opcodec::*;

#[derive(Instruction)]
#[op(format = Bytes)]
struct Op;

impl OpHandler for () {
    type Output = ();
    type Error = ();

    fn op(&mut self, _: Place) -> Result<Flow<()>, ()> {
        Ok(Flow::Continue)
    }
}

fn main() {
    Prepared::<Op, ()>::new(Reader::new(&[]), Default::default()).unwrap().fuse(sequences![Op; ["Op", "Other"]]);
}
