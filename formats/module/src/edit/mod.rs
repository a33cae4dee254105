//! Changes to a whole module that leave it valid.

mod extract;
mod loops;
mod removal;
mod rename;
mod strip;
mod units;
mod uses;

pub(crate) use strip::is_debug;
