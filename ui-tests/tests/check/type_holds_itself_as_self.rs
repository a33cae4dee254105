use opcodec::Operand;

#[derive(Operand)]
enum Tree {
    Leaf,
    Node(Box<Self>),
}

fn main() {}
