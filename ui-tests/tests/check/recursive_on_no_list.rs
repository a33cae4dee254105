use opcodec::{KeptWidth, Operand};

#[derive(Operand)]
enum Tree {
    Leaf,
    Node(#[op(recursive)] Box<Tree>),
    Wide(#[op(count = u8, recursive)] KeptWidth<Vec<u8>>),
}

fn main() {}
