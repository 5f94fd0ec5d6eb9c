pub(super) fn run(_scratch: &std::path::Path) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
