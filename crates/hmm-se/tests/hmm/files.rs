//! Loading and saving.

use std::fmt::Debug;

use hmm_se::prelude::*;
use hmm_se::{CategoricalHmm, GaussianHmm, TransitionHmm};
use markov_core::handwritten::Source;
use markov_core::model_file::{ModelReader, ModelWriter};

use crate::support::{TWO_STATES, state_model, transition_model};

const POINTS: &str = r#"
kind = "gaussian-emissions"
start = { A = 1 }
transitions.A = { A = 0.9, B = 0.1 }
means = { A = [0, 1], B = [2, -3] }
covariances = { A = [[1, 0.5], [0.5, 2]], B = [[1, 0], [0, 1]] }
"#;

const MOVES: &str = r#"
kind = "transition-emissions"
start = { A = 1 }
transitions.A = { B = 1 }
emissions.A.B = { x = 1 }
"#;

fn check_round_trip<M: Stored + PartialEq + Debug>(model: &M) {
    let folder = tempfile::tempdir().unwrap();
    for name in ["model.toml", "model.json", "model.bin"] {
        model.save(folder.path().join(name)).unwrap();
        assert_eq!(&M::load(folder.path().join(name)).unwrap(), model);
    }
}

#[test]
fn models_come_back_unchanged() {
    check_round_trip(&state_model(5, 0.5, 0));
    check_round_trip(&transition_model(4, 0.5, 0));
    check_round_trip(&TransitionHmm::<hmm_se::Categorical>::parse(MOVES).unwrap());
    check_round_trip(&GaussianHmm::parse(POINTS).unwrap());
    let head = POINTS.split("covariances").next().unwrap();
    check_round_trip(
        &GaussianHmm::parse(&format!("{head}variances = {{ A = [1, 2], B = [3, 4] }}")).unwrap(),
    );
}

/// Changes each byte of each section under a right checksum. What still loads must be usable.
fn check_damage<M: Stored + Generative>(model: &M) {
    let mut writer = ModelWriter::new(Vec::new(), M::FORMAT).unwrap();
    model.write_sections(&mut writer).unwrap();
    let mut reader = ModelReader::from_bytes("model", &writer.finish().unwrap()).unwrap();
    let sections = [(); 2].map(|()| reader.array::<u8>().unwrap().to_vec());
    for (section, mask) in [(0, 1), (0, 0xfd), (1, 1), (1, 0xfd)] {
        for at in 0..sections[section].len() {
            let (mut damaged, mut writer) =
                (sections.clone(), ModelWriter::new(Vec::new(), M::FORMAT).unwrap());
            damaged[section][at] ^= mask;
            damaged.iter().for_each(|bytes| writer.array(bytes).unwrap());
            let reader = ModelReader::from_bytes("model", &writer.finish().unwrap()).unwrap();
            if let Ok(model) = M::from_source(Source::Binary(reader)) {
                let sample = model.sample(3, &mut hmm_se::generator(0));
                assert!(!model.score(&sample.observations).unwrap().ln().is_nan());
            }
        }
    }
}

#[test]
fn wrong_content_is_an_error_or_another_valid_model() {
    check_damage(&state_model(2, 1.0, 0));
    check_damage(&transition_model(2, 1.0, 0));
    check_damage(&GaussianHmm::parse(POINTS).unwrap());
}

#[test]
fn slips_are_named() {
    fn refusal<M: Stored + Debug>(text: &str, right: &str, wrong: &str) -> String {
        M::parse(&text.replace(right, wrong)).unwrap_err().to_string()
    }
    let messages = [
        refusal::<CategoricalHmm>(TWO_STATES, "emissions.B", "emissions.b"),
        refusal::<CategoricalHmm>(TWO_STATES, "emissions.B", "#"),
        refusal::<TransitionHmm>(MOVES, "emissions.A.B", "emissions.B.A"),
        refusal::<TransitionHmm>(MOVES, "{ x = 1 }", "{ x = 1 }\nemissions.A.A = { x = 1 }"),
        refusal::<GaussianHmm>(POINTS, "[2, -3]", "[2]"),
        refusal::<GaussianHmm>(POINTS, "0.5", "5"),
    ];
    let expected = [
        "model:7: emissions.b names \"b\", which is no state; did you mean \"B\"?",
        "model:6: emissions has no row for the state \"B\"",
        "model:5: emissions has no row for the transition from \"A\" to \"B\"",
        "model:6: emissions.A.A belongs to no transition",
        "model:5: means.B has 1 numbers, not 2",
        "model:6: covariances.A must be symmetric and positive definite",
    ];
    assert_eq!(messages, expected);
}
