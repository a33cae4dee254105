use opcodec::{Operand, View};

#[derive(Clone, Operand)]
enum Tree<'a> {
    Leaf,
    Node(#[op(view)] View<'a, Tree<'a>>),
}

fn main() {}
