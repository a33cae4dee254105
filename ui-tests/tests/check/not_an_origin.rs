use opcodec::{Place, Rel};

fn main() {
    let _ = <Rel<i8, Place> as opcodec::Value>::KIND;
}
