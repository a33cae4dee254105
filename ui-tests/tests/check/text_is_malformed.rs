use opcodec::{Bytes, Instruction};

#[derive(Instruction)]
#[op(format = Bytes)]
enum Op {
    #[op(text = "{offset}({bsae})")]
    Misspelled { base: u8, offset: i8 },
    #[op(text = "{base}")]
    LeftOut { base: u8, offset: i8 },
    #[op(text = "{0}, {0}")]
    Twice(u8),
    #[op(text = "{0")]
    Open(u8),
    #[op(text = "{0};")]
    Comment(u8),
    #[op(text = "{0? by }")]
    Required(u8),
    #[op(text = "{?}{0}")]
    EmptyMark(u8),
    #[op(text = "{0?}")]
    Unmarked(bool),
}

fn main() {}
