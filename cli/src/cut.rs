//! The subcommands that leave a part of a module out.

use anyhow::Result;
use clap::Subcommand;

#[derive(Subcommand)]
pub(crate) enum Command {}

impl Command {
    pub(crate) fn run(self) -> Result<()> {
        Ok(())
    }
}
