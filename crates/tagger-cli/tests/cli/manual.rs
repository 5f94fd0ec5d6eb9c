//! The manual cannot go stale: its commands run, and print what it says.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use crate::support::{Sandbox, repository};

fn pages() -> Vec<PathBuf> {
    let within =
        |folder| fs::read_dir(repository().join(folder)).unwrap().map(|e| e.unwrap().path());
    let docs = within("docs").chain(within("docs/benchmarks")).filter(|path| path.is_file());
    let readmes = within("crates").chain([repository()]).map(|folder| folder.join("README.md"));
    docs.chain(readmes).filter(|path| path.extension().is_some_and(|end| end == "md")).collect()
}

/// Each `$ command` of a page's `console` blocks, with the output shown under it.
fn examples(page: &str) -> Vec<(&str, String)> {
    let mut examples = Vec::new();
    for block in page.split("```console\n").skip(1) {
        for line in block.lines().take_while(|&line| line != "```") {
            match line.strip_prefix("$ ") {
                Some(command) => examples.push((command, String::new())),
                None => examples.last_mut().unwrap().1.extend([line, "\n"]),
            }
        }
    }
    examples
}

#[test]
#[cfg(unix)]
fn commands_print_what_the_manual_shows() {
    let binaries = Path::new(env!("CARGO_BIN_EXE_tagger-cli")).parent().unwrap();
    let path = format!("{}:{}", binaries.display(), env::var("PATH").unwrap());
    let (mut run, mut stale) = (0, String::new());
    for page in pages() {
        let (text, sandbox) = (fs::read_to_string(&page).unwrap(), Sandbox::new());
        for (command, shown) in examples(&text) {
            let built = command.replace("cargo run --release -q -p tagger-cli --", "tagger-cli");
            let mut shell = Command::new("sh");
            shell.args(["-c", &built]).env("PATH", &path).current_dir(sandbox.path(""));
            let output = shell.output().unwrap();
            let printed = String::from_utf8_lossy(&output.stdout);
            if printed.trim_end() != shown.trim_end()
                || (shown.is_empty() && !output.status.success())
            {
                let errors = String::from_utf8_lossy(&output.stderr);
                stale += &format!("{}\n$ {command}\n{printed}{errors}\n", page.display());
            }
            run += 1;
        }
    }
    assert!(stale.is_empty(), "these now print:\n{stale}");
    assert!(run > 20, "only {run} commands were found");
}

#[test]
fn links_lead_to_files() {
    for page in pages() {
        for link in fs::read_to_string(&page).unwrap().split("](").skip(1) {
            let target = link.split([')', '#']).next().unwrap();
            let is_file_name = target.contains('.') && !target.contains(':');
            let found = page.parent().unwrap().join(target).exists();
            assert!(found || !is_file_name, "{} links to {target}", page.display());
        }
    }
}

#[test]
fn every_help_has_an_example() {
    let (sandbox, mut commands, mut seen) = (Sandbox::new(), vec![String::new()], 0);
    while let Some(command) = commands.pop() {
        let help = sandbox.ok(&format!("{command} --help"), "");
        assert!(help.contains("\nExample"), "`{command} --help` has no example");
        let listed = help.lines().skip_while(|&line| line != "Commands:").skip(1);
        let names = listed
            .take_while(|line| !line.is_empty())
            .filter_map(|line| line[2..].split(' ').next());
        let names = names.filter(|name| !["", "help"].contains(name));
        commands.extend(names.map(|name| format!("{command} {name}")));
        seen += 1;
    }
    assert!(seen > 30, "only {seen} commands were found");
}

#[test]
fn completions_and_the_man_page_know_the_commands() {
    let sandbox = Sandbox::new();
    assert!(sandbox.ok("completions bash", "").contains("--text-field"));
    assert!(sandbox.ok("man", "").contains(".TH tagger-cli 1"));
    sandbox.ok("man --dir pages", "");
    assert!(sandbox.path("pages/tagger-cli-hmm-decode.1").exists());
}
