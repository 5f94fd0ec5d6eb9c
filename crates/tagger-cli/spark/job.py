"""Tag JSON Lines, or count n-grams, by piping Spark's partitions through tagger-cli.

    spark-submit job.py tag INPUT OUTPUT [--model M] [options of `tagger-cli tag`]
    spark-submit job.py count INPUT OUTPUT --order N [options of `tagger-cli ngram count`]

OUTPUT is a new folder of part files. Tagged parts are in the order of the input. Counts go on to
`tagger-cli ngram train --counts OUTPUT/part-* --order N -o MODEL`.
"""

import argparse
import operator
import shlex
import shutil
from pathlib import Path

from pyspark import RDD, SparkFiles
from pyspark.sql import SparkSession


def ship(spark: SparkSession, path: str) -> str:
    """Send a file to the executors, and return the path under which they find it."""
    context, name = spark.sparkContext, Path(path).name
    context.addFile(str(Path(path).absolute()))
    in_driver = context.master.partition("[")[0] == "local"
    return SparkFiles.get(name) if in_driver else f"./{name}"


def read_lines(spark: SparkSession, path: str) -> RDD:
    """Read files in the order of their names.

    `textFile` would silently replace bytes that are not UTF-8, and one data frame over all the
    files would order them by size.
    """
    files = sorted(spark.read.text(path).inputFiles())
    frames = (spark.read.text(file, lineSep="\n") for file in files)
    rows = [frame.select(frame.value.cast("binary")).rdd for frame in frames]
    context = spark.sparkContext
    return context.union(rows or [context.emptyRDD()]).map(lambda row: row[0].decode())


def add_up(counts: RDD) -> RDD:
    pairs = counts.map(lambda line: line.rpartition("\t")).map(lambda cut: (cut[0], int(cut[2])))
    return pairs.reduceByKey(operator.add).map(lambda pair: f"{pair[0]}\t{pair[1]}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter, allow_abbrev=False
    )
    parser.add_argument("task", choices=["tag", "count"])
    parser.add_argument("input", help="a file, folder or pattern")
    parser.add_argument("output")
    parser.add_argument("--binary", default=shutil.which("tagger-cli"), help="default: on the PATH")
    parser.add_argument("--model", help="default: the bundled English model")
    parser.add_argument("--lexicon")
    args, options = parser.parse_known_args()
    if args.binary is None:
        parser.error("tagger-cli is not on the PATH; name it with --binary")

    spark = SparkSession.builder.appName(f"tagger-cli {args.task}").getOrCreate()
    task = ["tag", "--from", "jsonl"] if args.task == "tag" else ["ngram", "count"]
    # Spark already runs a task on each core.
    command = [ship(spark, args.binary), *task, "--threads", "1", *options]
    for option, path in {"--model": args.model, "--lexicon": args.lexicon}.items():
        if path:
            command += [option, ship(spark, path)]
    # Without checkCode, a failed process would pass for a short partition.
    lines = read_lines(spark, args.input).pipe(shlex.join(command), checkCode=True)
    (add_up(lines) if args.task == "count" else lines).saveAsTextFile(args.output)


if __name__ == "__main__":
    main()
