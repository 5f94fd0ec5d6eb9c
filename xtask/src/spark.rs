//! The Spark job on a real local cluster, against one process.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};

use crate::workspace::{self, output};

/// Two executors, and partitions small enough that each input file makes several.
const SUBMIT: &str = "--master local-cluster[2,1,1024] --conf spark.ui.enabled=false \
    --conf spark.sql.files.maxPartitionBytes=6k --conf spark.task.maxFailures=1 pyspark-shell";

struct Cluster {
    binary: PathBuf,
    folder: tempfile::TempDir,
}

pub(crate) fn run() -> Result<()> {
    ensure!(workspace::python_has(&["pyspark"]), "this needs Java and `pip install pyspark`");
    let cluster = Cluster { binary: workspace::build_cli()?, folder: tempfile::tempdir()? };
    let prose = prose()?;
    cluster.tags_like_one_process(&prose)?;
    cluster.counts_like_one_process(&prose)?;
    cluster.fails_with_an_executor()
}

/// The lines of the licence, and a few that are harder to carry.
fn prose() -> Result<Vec<String>> {
    let licence = fs::read_to_string(workspace::root().join("LICENSE-APACHE"))?;
    let awkward = ["Caf\u{e9} \u{1f600} \"au\u{a0}lait\"", "", "a\ttab\u{2028}here"];
    Ok(licence.lines().chain(awkward).map(String::from).collect())
}

impl Cluster {
    fn tags_like_one_process(&self, prose: &[String]) -> Result<()> {
        let record = |(id, text)| format!("{}\n", serde_json::json!({ "id": id, "text": text }));
        let records: Vec<_> = prose.iter().enumerate().map(record).collect();
        // The smaller file comes first by name and last by size.
        fs::create_dir(self.path("records"))?;
        fs::write(self.path("records/a.jsonl"), records[..20].concat())?;
        fs::write(self.path("records/b.jsonl"), records[20..].concat())?;
        fs::copy(workspace::root().join("fixtures/tiny-train.tsv"), self.path("train.tsv"))?;
        self.cli("train train.tsv -o tiny.model")?;

        self.job("tag records tagged --model tiny.model")?;
        let mut tagged = String::new();
        for part in self.parts("tagged")? {
            tagged += &fs::read_to_string(self.path(&part))?;
        }
        let expected = self.cli("tag records/a.jsonl records/b.jsonl --model tiny.model")?;
        ensure!(tagged == expected, "Spark's tags differ from one process's");
        println!("spark: {} tagged records equal one process's", records.len());
        Ok(())
    }

    fn counts_like_one_process(&self, prose: &[String]) -> Result<()> {
        fs::write(self.path("prose.txt"), prose.join("\n"))?;
        self.job("count prose.txt counts --order 3")?;
        let parts = self.parts("counts")?.join(" ");
        self.cli(&format!("ngram train --counts {parts} --order 3 -o sharded.arpa"))?;
        self.cli("ngram train prose.txt --order 3 -o whole.arpa")?;
        let same = fs::read(self.path("sharded.arpa"))? == fs::read(self.path("whole.arpa"))?;
        ensure!(same, "the model from Spark's counts differs from one process's");
        println!("spark: the model from its counts equals one process's");
        Ok(())
    }

    fn fails_with_an_executor(&self) -> Result<()> {
        fs::write(self.path("bad.jsonl"), "{\"text\": \"Fine.\"}\n{\"text\": \n")?;
        let failure = self.job("tag bad.jsonl never").err().map(|error| error.to_string());
        let blames_the_pipe = failure.as_ref().is_some_and(|text| text.contains("PIPE_FUNCTION"));
        ensure!(blames_the_pipe, "a bad record must fail the job, which gave {failure:?}");
        ensure!(!self.path("never/_SUCCESS").exists(), "a failed job claims success");
        println!("spark: a failing executor process fails the job");
        Ok(())
    }

    fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.folder.path().join(name)
    }

    /// The part files of an output folder, in order.
    fn parts(&self, folder: &str) -> Result<Vec<String>> {
        let names = (0..).map(|number| format!("{folder}/part-{number:05}"));
        let parts: Vec<_> = names.take_while(|name| self.path(name).exists()).collect();
        ensure!(parts.len() > 1, "{folder} should have come in several parts");
        Ok(parts)
    }

    fn cli(&self, arguments: &str) -> Result<String> {
        output(Command::new(&self.binary).current_dir(&self.folder).args(arguments.split(' ')))
    }

    fn job(&self, arguments: &str) -> Result<String> {
        let mut job = Command::new(workspace::python());
        job.arg(workspace::root().join("crates/tagger-cli/spark/job.py"));
        job.args(arguments.split(' ')).arg("--binary").arg(&self.binary).current_dir(&self.folder);
        job.env("PYSPARK_SUBMIT_ARGS", SUBMIT).env("PYSPARK_PYTHON", workspace::python());
        output(job.env("SPARK_LOCAL_IP", "127.0.0.1"))
    }
}
