#[derive(clap::Args)]
pub(crate) struct Args {}

impl Args {
    pub(crate) fn run(self, _context: &crate::context::Context) -> anyhow::Result<()> {
        anyhow::bail!("this command is not written yet")
    }
}
