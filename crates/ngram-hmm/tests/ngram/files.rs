use ngram_hmm::markov_core::model_file::{ModelReader, ModelWriter};
use ngram_hmm::{Estimate, Histories, Model, Options, Unit, generator};
use rand::RngExt;

use crate::support::*;

/// Pruned so that `a b c` has no suffix `b c`, with no `<unk>`, and loosely typed.
const PRUNED: &str = "Made by hand\n\n\\data\\\nngram 1 = 5\nngram 2=2\nngram 3=1\n\n\\1-grams:
-0.5 c\n-99 <s> -0.25\n-0.75 </s>\n-1 b -0.125\n-1.5e0 a\n\n\\2-grams:
-0.3 a b -2\n-0.2 <s> a\n\n\\3-grams:\n-0.1 a b c\n\n\\end\\\n";

fn arpa(model: &Model) -> String {
    let mut text = Vec::new();
    Estimate::from(model).write_arpa(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

/// Asks a model everything, for the sake of any panic.
fn exercise(model: &Model) {
    let _ = (model.score("a b c zzz w0 w1"), model.top(model.start(), 2));
    let _ = (model.to_hmm(Histories::Known, 200), Estimate::from(model).write_arpa(Vec::new()));
    model.sampler().sentence(model.start(), 5, &mut generator(0));
}

#[test]
fn models_come_back_unchanged_from_every_kind_of_file() {
    let (folder, text) = (tempfile::tempdir().unwrap(), random_text(10, 400, 9000));
    for (smoothing, order) in smoothings().zip([3, 8, 1, 2, 4]) {
        let unit = if order == 8 { Unit::Letters } else { Unit::Words };
        let model = train(&text, Options { unit, closed: order == 2, ..options(order, smoothing) });
        for name in ["m.bin", "m.arpa.gz"].map(|name| folder.path().join(name)) {
            model.save(&name).unwrap();
            assert!(arpa(&Model::open(&name).unwrap()) == arpa(&model), "{smoothing}");
        }
    }
}

#[test]
fn a_pruned_file_backs_off_by_the_rules() {
    let model = from_arpa(PRUNED).unwrap();
    assert_close(model.score("a b c").unwrap().log10(), -0.2 - 0.3 - 0.1 - 0.75);
    assert_close(model.score("a b").unwrap().log10(), -0.2 - 0.3 - 2.0 - 0.125 - 0.75);
    assert_close(model.score("b c").unwrap().log10(), -0.25 - 1.0 - 0.125 - 0.5 - 0.75);
    assert!(model.is_closed());
    assert!(model.to_hmm(Histories::Known, 100).unwrap_err().to_string().contains("not 1"));
    let accented = from_arpa(&PRUNED.replace(" c", " e\u{301}").replace('\n', " \r\n")).unwrap();
    assert_eq!(accented.score("a b \u{e9}").unwrap(), model.score("a b c").unwrap());
}

#[test]
fn faults_in_arpa_files_name_their_lines() {
    for (right, wrong, expected) in [
        ("2=2", "2=3", "m.arpa:19: the header gives 3 2-grams, but there are 2"),
        ("2=2", "2=4000000000000", "m.arpa:5: expected \"ngram 2=COUNT\""),
        ("-0.2 <s> a", "-0.2 a b", "m.arpa:17: this n-gram is also on line 16"),
        ("-0.2 <s> a", "-0.2 <s> d", "m.arpa:17: the word d is not among the 1-grams"),
        ("-0.2 <s> a", "-0,2 <s> a", "m.arpa:17: expected a base-10 logarithm"),
        ("-0.2 <s> a", "nan <s> a", "m.arpa:17: expected a base-10 logarithm"),
        ("-0.2 <s> a", "0.2 <s> a", "m.arpa:17: the log probability 0.2 is above 0"),
        ("a b c", "b a c", "m.arpa:20: the context \"b a\" is not among the 2-grams"),
        ("a b c", "a b", "m.arpa:20: expected a log probability, a 3-gram and no backoff"),
        ("\\end\\\n", "", "m.arpa:21: the file is cut short"),
    ] {
        let error = from_arpa(&PRUNED.replace(right, wrong)).unwrap_err();
        assert!(error.starts_with(expected), "{error}");
    }
}

#[test]
fn no_cut_arpa_file_loads_and_no_mangled_one_panics() {
    assert!((0..PRUNED.len() - 1).all(|length| from_arpa(&PRUNED[..length]).is_err()));
    let (mut rng, marks) = (generator(11), b"\\\n -019ae<>/s=:");
    for _ in 0..1000 {
        let mut bytes = PRUNED.as_bytes().to_vec();
        for _ in 0..2 {
            bytes[rng.random_range(0..PRUNED.len())] = marks[rng.random_range(0..marks.len())];
        }
        from_arpa(str::from_utf8(&bytes).unwrap()).iter().for_each(exercise);
    }
}

#[test]
fn wrong_content_under_a_right_checksum_never_panics() {
    let bytes = binary(counter("a b c\nb a\n", Options::default()));
    let mut reader = ModelReader::from_bytes("m.bin", &bytes).unwrap();
    let sections: Vec<_> =
        std::iter::from_fn(|| Some(reader.array::<u8>().ok()?.to_vec())).collect();
    let mut refused = 0;
    for (number, section) in sections.iter().enumerate() {
        for (at, flip) in (0..section.len()).flat_map(|at| [(at, 1), (at, 0xff)]) {
            let (mut sections, mut writer) =
                (sections.clone(), ModelWriter::new(Vec::new(), Model::FORMAT).unwrap());
            sections[number][at] ^= flip;
            sections.iter().for_each(|section| writer.array(section).unwrap());
            let mut reader = ModelReader::from_bytes("m.bin", &writer.finish().unwrap()).unwrap();
            match Model::read_sections(&mut reader) {
                Ok(model) => exercise(&model),
                Err(_) => refused += 1,
            }
        }
    }
    assert!(refused > 1000);
}

#[test]
fn a_gzipped_arpa_file_is_read_up_to_its_checksum() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("m.arpa.gz");
    tiny().save(&path).unwrap();
    let bytes = std::fs::read(&path).unwrap();
    std::fs::write(&path, &bytes[..bytes.len() - 5]).unwrap();
    assert!(Model::open(&path).is_err());
}
