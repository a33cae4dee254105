//! The tools that any set has, each behind its feature.

#[cfg(feature = "command")]
pub mod command;
#[cfg(feature = "text")]
pub mod graph;
#[cfg(feature = "reference")]
pub mod reference;
#[cfg(feature = "testing")]
pub mod testing;
#[cfg(feature = "verify")]
pub mod verify;
