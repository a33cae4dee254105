//! Running a program on a host.

mod driver;
mod entities;
mod executor;
mod handlers;
mod link;
mod machine;
mod memory;
mod natives;
mod rewriter;
mod sieve;
mod state;

pub use self::driver::{Limits, Outcome};
pub use self::entities::{Entities, Entity};
pub use self::executor::Executor;
pub use self::natives::Natives;
pub use self::rewriter::Rewriter;
pub use self::state::Found;
