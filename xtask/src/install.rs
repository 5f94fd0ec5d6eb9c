//! The ways in which users get the code: from git, from packaged crates, and one crate at a time.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::layers::STACK;
use crate::workspace::{self, output};

/// The size of the largest package that the public registry takes.
const MAX_PACKAGE_BYTES: u64 = 10 << 20;

struct Outside {
    folder: tempfile::TempDir,
    /// Shared by all the builds, so that outside libraries compile once. It goes with `folder`:
    /// each run's sources have new paths, so cargo would never reuse or remove what it built.
    target: PathBuf,
}

pub(crate) fn run() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let outside = Outside { target: folder.path().join("target"), folder };
    let url = format!("file://{}", workspace::root().display());
    outside.install("git", &["--locked", "--git", &url, "tagger-cli"])?;
    outside.unpack_crates()?;
    outside.install("packages", &["--path", "tagger-cli"])?;
    (0..STACK.len() - 1).try_for_each(|layer| outside.use_alone(layer))
}

impl Outside {
    fn cargo(&self, folder: &str) -> Command {
        let mut cargo = workspace::cargo();
        cargo.current_dir(self.folder.path().join(folder)).env("CARGO_TARGET_DIR", &self.target);
        cargo.env("CARGO_INCREMENTAL", "0").env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    fn install(&self, from: &str, source: &[&str]) -> Result<()> {
        let root = self.folder.path().join(from);
        output(self.cargo(".").args(["install", "--debug", "--root"]).arg(&root).args(source))?;
        fs::write(root.join("text"), "Dogs bark.\n")?;
        let mut tagger = Command::new(root.join("bin/tagger-cli"));
        let tagged = output(tagger.current_dir(root).args(["tag", "text"]))?;
        ensure!(tagged.starts_with("Dogs/NNS bark/"), "the binary from {from} wrote {tagged:?}");
        println!("install: the binary from {from} tags outside the checkout");
        Ok(())
    }

    /// Packages the workspace, and lets the unpacked crates stand in for published ones.
    fn unpack_crates(&self) -> Result<()> {
        let options = "package --workspace --exclude xtask --no-verify --allow-dirty --target-dir";
        output(workspace::cargo().args(options.split(' ')).arg(&self.target))?;
        let mut patches = String::from("[patch.crates-io]\n");
        for name in STACK {
            let package = format!("package/{name}-{}.crate", env!("CARGO_PKG_VERSION"));
            let (package, folder) = (self.target.join(package), self.folder.path().join(name));
            ensure!(package.metadata()?.len() <= MAX_PACKAGE_BYTES, "{name} is too large");
            fs::create_dir(&folder)?;
            let mut tar = Command::new("tar");
            output(tar.current_dir(folder).args(["--strip-components=1", "-xzmf"]).arg(package))?;
            patches += &format!("{name} = {{ path = {name:?} }}\n");
        }
        write(&self.folder.path().join(".cargo/config.toml"), &patches)
    }

    /// Runs a crate's README example in a new project with that crate as its one dependency.
    fn use_alone(&self, layer: usize) -> Result<()> {
        let (name, project) = (STACK[layer], format!("uses-{}", STACK[layer]));
        let readme = fs::read_to_string(self.folder.path().join(name).join("README.md"))?;
        let example = readme.split_once("```rust\n").and_then(|(_, rest)| rest.split_once("```"));
        let (example, _) = example.with_context(|| format!("{name}'s README has no example"))?;
        output(self.cargo(".").args(["new", "--vcs", "none", &project]))?;
        let folder = self.folder.path().join(&project);
        write(&folder.join("src/main.rs"), example)?;
        let manifest = fs::read_to_string(folder.join("Cargo.toml"))?;
        let version = env!("CARGO_PKG_VERSION");
        write(&folder.join("Cargo.toml"), &format!("{manifest}{name} = {version:?}\n"))?;
        output(self.cargo(&project).arg("run"))?;

        let tree = output(self.cargo(&project).args(["tree", "--prefix", "none"]))?;
        // The reader of delimited files stands for all that only the visible chains need.
        let chain_only = ["csv"].iter().filter(|_| name.starts_with("hmm-") && layer < 4);
        for unwanted in STACK[layer + 1..].iter().chain(&["clap"]).chain(chain_only) {
            let pulled = tree.lines().any(|line| line.split(' ').next() == Some(unwanted));
            ensure!(!pulled, "{name} pulls in {unwanted}");
        }
        println!("install: {name} runs its README example alone");
        Ok(())
    }
}

fn write(path: &Path, text: &str) -> Result<()> {
    path.parent().map(fs::create_dir_all).transpose()?;
    Ok(fs::write(path, text)?)
}
