use opcodec::Operand;

#[derive(Operand)]
enum Tree {
    Leaf,
    Node(#[op(count = u8)] Vec<Tree>),
}

fn main() {}
