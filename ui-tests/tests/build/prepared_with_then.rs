use opcodec::*;

#[derive(Instruction)]
#[op(format = Bytes, context = Version, then = cx.0 += 1)]
struct Op;

impl OpHandler for () {
    type Output = ();
    type Error = ();

    fn op(&mut self, _: Place) -> Result<Flow<()>, ()> {
        Ok(Flow::Continue)
    }
}

fn main() {
    Prepared::<Op, ()>::new(Reader::new(&[]), Version(0)).unwrap();
}
