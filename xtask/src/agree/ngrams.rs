pub(super) fn run(_data: &std::path::Path, _scratch: &std::path::Path) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
