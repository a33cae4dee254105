use opcodec::*;

#[derive(Instruction)]
#[op(format = Bytes)]
#[rustfmt::skip]
enum Op { V0, V1, V2, V3, V4, V5, V6, V7, V8, V9, V10, V11, V12, V13, V14, V15, V16,
    V17, V18, V19, V20, V21, V22, V23, V24, V25, V26, V27, V28, V29, V30, V31, V32 }

macro_rules! handlers {
    ($($name:ident)*) => {$(
        fn $name(&mut self, _: Place) -> Result<Flow<()>, ()> {
            Ok(Flow::Continue)
        }
    )*};
}

impl OpHandler for () {
    type Output = ();
    type Error = ();

    handlers!(v0 v1 v2 v3 v4 v5 v6 v7 v8 v9 v10 v11 v12 v13 v14 v15 v16);
    handlers!(v17 v18 v19 v20 v21 v22 v23 v24 v25 v26 v27 v28 v29 v30 v31 v32);
}

fn main() {
    Prepared::<Op, ()>::new(Reader::new(&[]), ()).unwrap().fuse_pairs();
}
