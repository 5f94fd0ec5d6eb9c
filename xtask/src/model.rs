pub(crate) fn run(_data: &std::path::Path) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
