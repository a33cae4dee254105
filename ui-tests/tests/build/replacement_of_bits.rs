use opcodec::*;

#[derive(Instruction)]
#[op(format = Bits)]
struct Op;

impl OpHandler for () {
    type Output = ();
    type Error = ();

    fn op(&mut self, _: Place) -> Result<Flow<()>, ()> {
        Ok(Place::new(0, 8).replace(&Op))
    }
}

fn main() {
    let _ = ().op(Place::new(0, 8));
}
