use opcodec::List;

struct Args<'a, T>(List<'a, T>);

fn main() {}
