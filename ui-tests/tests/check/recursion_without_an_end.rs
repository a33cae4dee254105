use opcodec::Operand;

#[derive(Operand)]
enum Tree {
    Leaf(Vec<u8>),
    Pair(Box<Tree>, u8),
}

fn main() {}
