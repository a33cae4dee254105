use opcodec::Operand;

#[derive(Operand)]
enum Block {
    End,
    Item(Item),
}

#[derive(Operand)]
struct Item(#[op(count = u8)] Vec<Block>);

fn main() {}
