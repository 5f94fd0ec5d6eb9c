pub(super) fn run(_bench: &super::Bench) -> anyhow::Result<()> {
    anyhow::bail!("not written yet")
}
