//! Every reader of text, with a clean sample for it. Each sample has an accent.

use std::path::Path;

use anyhow::Result;
use hmm_tagger::text::Format;

use super::uses;

pub(super) struct Reader {
    /// The sample's name.
    pub(super) file: &'static str,
    pub(super) sample: &'static str,
    /// Prints all that was read from the file `$F`.
    pub(super) script: &'static str,
    /// Reads a file through the libraries, and uses the result.
    pub(super) library: fn(&Path) -> Result<()>,
    /// The names that people would put above its columns.
    pub(super) header: Option<&'static str>,
    pub(super) takes: Takes,
}

/// What else is valid input for a reader.
pub(super) enum Takes {
    /// Nearly any line, so that a title is just more text.
    Prose,
    /// These other samples, which nothing could tell from its own format.
    Only(&'static [&'static [&'static str]]),
}

const TABLES: &[&str] =
    &["vertical.tsv", "lexicon.tsv", "edges.tsv", "teleport.tsv", "counts.txt", "labelled.tsv"];
const HMMS: &[&str] = &["states.toml", "transitions.toml", "arcs.json", "gaussian.toml"];

const SENTENCES: &str = "we like the tea\nthe café likes the tea\nwe like the café\n";

const STRICT: Reader = Reader {
    file: "",
    sample: "",
    script: "",
    library: uses::hmm,
    header: None,
    takes: Takes::Only(&[]),
};

pub(super) const READERS: [Reader; 22] = [
    Reader {
        file: "prose.txt",
        sample: "A first line.\nWe like the old café.\nTime flies, and Dr. Lee doesn't pay\n$1.50 (see https://a.org/b).\n\nThey left :-)\n",
        script: "tagger-cli tag --from text $F",
        library: |path| uses::text(path, Format::Text),
        takes: Takes::Prose,
        ..STRICT
    },
    Reader {
        file: "lines.txt",
        sample: "They left at noon.\nWe like the old café on the corner.\n\nTime flies, and Dr. Lee doesn't pay.\n",
        script: "tagger-cli tag --from lines $F",
        library: |path| uses::text(path, Format::Lines),
        takes: Takes::Prose,
        ..STRICT
    },
    Reader {
        file: "tokens.txt",
        sample: SENTENCES,
        script: "tagger-cli tag --from tokens $F",
        library: |path| uses::text(path, Format::Tokens),
        takes: Takes::Prose,
        ..STRICT
    },
    Reader {
        file: "slash.txt",
        sample: "We/PRON like/VERB tea/NOUN ./PUNCT\nThe/DET café/NOUN sells/VERB 1\\/2/NUM ./PUNCT\n",
        script: "tagger-cli train --from slash $F --method trigram -o /dev/stdout | cksum",
        library: |path| uses::text(path, Format::Slash),
        ..STRICT
    },
    Reader {
        file: "vertical.tsv",
        sample: "We\tPRON\nlike\tVERB\ntea\tNOUN\n.\tPUNCT\n\nThe\tDET\ncafé\tNOUN\nshuts\tVERB\n.\tPUNCT\n",
        script: "tagger-cli train --from vertical $F --method trigram -o /dev/stdout | cksum",
        library: |path| uses::text(path, Format::Vertical),
        header: Some("word\ttag"),
        takes: Takes::Only(&[TABLES]),
    },
    Reader {
        file: "treebank.conllu",
        sample: "# sent_id = 1\n\
            1\tWe\twe\tPRON\tPRP\t_\t2\tnsubj\t_\t_\n\
            2\tleft\tleave\tVERB\tVBD\t_\t0\troot\t_\t_\n\n\
            # text = The café's shut\n\
            1\tThe\tthe\tDET\tDT\t_\t2\tdet\t_\t_\n\
            2-3\tcafé's\t_\t_\t_\t_\t_\t_\t_\t_\n\
            2\tcafé\tcafé\tNOUN\tNN\tNumber=Sing\t4\tnsubj\t_\t_\n\
            3\t's\tbe\tAUX\tVBZ\t_\t4\tcop\t_\t_\n\
            3.1\tis\tbe\tAUX\tVBZ\t_\t_\t_\t4:cop\t_\n\
            4\tshut\tshut\tADJ\tJJ\t_\t0\troot\t_\tSpaceAfter=No\n\n",
        script: "tagger-cli train --from conllu $F --method trigram -o /dev/stdout | cksum && tagger-cli tag --from conllu --to slash $F",
        library: |path| uses::text(path, Format::Conllu),
        header: Some("ID\tFORM\tLEMMA\tUPOS\tXPOS\tFEATS\tHEAD\tDEPREL\tDEPS\tMISC"),
        ..STRICT
    },
    Reader {
        file: "posts.jsonl",
        sample: "{\"id\": 1, \"text\": \"We left.\\nThey \\u0073tayed.\"}\n{\"text\": \"The café shut.\", \"seen\": [1, {}]}\n",
        script: "tagger-cli tag --from jsonl --to slash $F",
        library: |path| uses::text(path, Format::Jsonl),
        ..STRICT
    },
    Reader {
        file: "lexicon.tsv",
        sample: "like\tVB\tIN\ncafé\tJJ\nthe\tDT\n",
        script: "tagger-cli train --lexicon $F --from tokens tokens.txt -o /dev/stdout | cksum",
        library: uses::lexicon,
        header: Some("word\ttags"),
        takes: Takes::Only(&[TABLES]),
    },
    Reader {
        file: "states.toml",
        sample: "kind = \"state-emissions\"\nlowercase = true\nunknown = \"x\"\nstart = { A = 0.5, B = 0.5 }\n\
            transitions.A = { A = 0.9, B = 0.1 }\ntransitions.B = { A = \"1/5\", B = 0.8 }\n\
            emissions.A = { x = 0.8, \"café\" = 0.2 }\nemissions.B = { x = 0.3, \"café\" = 0.7 }\n",
        script: "tagger-cli hmm decode $F --nbest 4 x café",
        takes: Takes::Only(&[HMMS]),
        ..STRICT
    },
    Reader {
        file: "transitions.toml",
        sample: "kind = \"transition-emissions\"\nnormalize = true\nstart = { A = 1 }\n\
            transitions.A = { A = 3, B = 7 }\ntransitions.B = { A = 1 }\nemissions.A.A = { x = 1 }\n\
            emissions.A.B = { x = 0.25, \"café\" = 0.75 }\nemissions.B.A = { x = 2, \"café\" = 8 }\n",
        script: "tagger-cli hmm decode $F --nbest 4 x café",
        takes: Takes::Only(&[HMMS]),
        ..STRICT
    },
    Reader {
        file: "arcs.json",
        sample: "{\"kind\": \"nondeterministic\", \"start\": {\"A\": 1}, \"arcs\": [\n\
            {\"from\": \"A\", \"symbol\": \"x\", \"to\": \"A\", \"p\": 0.25},\n\
            {\"from\": \"A\", \"symbol\": \"x\", \"to\": \"B\", \"p\": 0.75},\n\
            {\"from\": \"B\", \"symbol\": \"café\", \"to\": \"A\", \"p\": 1}]}\n",
        script: "tagger-cli hmm decode $F --nbest 4 x café",
        takes: Takes::Only(&[HMMS]),
        ..STRICT
    },
    Reader {
        file: "gaussian.toml",
        sample: "kind = \"gaussian-emissions\"\nstart = { A = 1 }\n\
            transitions.A = { A = 0.5, \"café\" = 0.5 }\ntransitions.\"café\" = { A = 1 }\n\
            means.A = [0, 1]\nmeans.\"café\" = [2.5, -1]\n\
            covariances.A = [[1, 0.5], [0.5, 2]]\ncovariances.\"café\" = [[1, 0], [0, 1]]\n",
        script: "tagger-cli hmm decode $F --nbest 2 0,1 2,0",
        library: uses::gaussian,
        takes: Takes::Only(&[HMMS]),
        ..STRICT
    },
    Reader {
        file: "arcs.fst",
        sample: "0\t0\tx\tx\t1.3862943611198906\n0\t1\tcafé\tcafé\t0.2876820724517809\n0\n1\t0\tx\tx\n1\n",
        script: "tagger-cli hmm import $F",
        library: uses::openfst,
        ..STRICT
    },
    Reader {
        file: "chain.toml",
        sample: "kind = \"chain\"\nstart = { home = 1 }\n\
            transitions.home = { home = 0.75, \"café\" = 0.25 }\ntransitions.\"café\" = { home = 1 }\n",
        script: "tagger-cli chain stationary $F",
        library: uses::chain,
        takes: Takes::Only(&[TABLES, &["chain.toml", "matrix.csv"]]),
        ..STRICT
    },
    Reader {
        file: "matrix.csv",
        sample: ",home,café,work\nhome,0.5,0.25,0.25\ncafé,0.1,0.2,0.7\nwork,0.6,0.4,0\n",
        script: "tagger-cli chain stationary $F",
        library: uses::chain,
        takes: Takes::Only(&[TABLES, &["chain.toml", "matrix.csv"]]),
        ..STRICT
    },
    Reader {
        file: "edges.tsv",
        sample: "home\tnews\t1.5\nhome\tcafé\t2\nnews\thome\t0.25\ncafé\tnews\t1\n",
        script: "tagger-cli chain rank $F",
        library: uses::edges,
        header: Some("source\ttarget\tweight"),
        takes: Takes::Only(&[TABLES, &["matrix.csv"]]),
    },
    Reader {
        file: "teleport.tsv",
        sample: "home\t0.25\ncafé\t0.75\n",
        script: "tagger-cli chain rank edges.tsv --teleport $F",
        library: uses::teleport,
        header: Some("node\tweight"),
        ..STRICT
    },
    Reader {
        file: "genes.fa",
        sample: ">one\nATGGCA\nTTAA\n>two from the café\nacgtac\n",
        script: "tagger-cli chain fit --from fasta $F",
        library: uses::fasta,
        ..STRICT
    },
    Reader {
        file: "model.arpa",
        sample: "\\data\\\nngram 1=5\nngram 2=3\nngram 3=1\n\n\
            \\1-grams:\n-1\t<unk>\n-99\t<s>\t-0.3\n-0.5\t</s>\n-0.7\tthe\t-0.3\n-0.4\tcafé\t-0.2\n\n\
            \\2-grams:\n-0.2\t<s> the\t-0.1\n-0.4\tthe café\n-0.1\tcafé </s>\n\n\
            \\3-grams:\n-0.3\t<s> the café\n\n\\end\\\n",
        script: "tagger-cli ngram score --words $F tokens.txt",
        library: uses::ngrams,
        ..STRICT
    },
    Reader {
        file: "sentences.txt",
        sample: SENTENCES,
        script: "tagger-cli ngram count $F",
        library: uses::sentences,
        takes: Takes::Prose,
        ..STRICT
    },
    Reader {
        file: "counts.txt",
        sample: "</s>\t2\n<s> café\t2\ncafé\t3\ncafé </s>\t2\ncafé café\t1\n",
        script: "tagger-cli ngram merge $F",
        library: uses::counts,
        header: Some("ngram\tcount"),
        ..STRICT
    },
    Reader {
        file: "labelled.tsv",
        sample: "en\tthe cat sleeps all day\nfr\tle café est chaud\nen\twe pay for it\nfr\tle chat dort ici\n",
        script: "tagger-cli classify train $F -o /dev/stdout | cksum",
        library: uses::labelled,
        header: Some("label\ttext"),
        takes: Takes::Only(&[TABLES]),
    },
];
