use opcodec::Operand;

#[derive(Operand)]
enum Block {
    End,
    Items(#[op(count = u8)] Items),
}

type Items = Vec<Item>;

#[derive(Operand)]
struct Item(Block);

fn main() {}
