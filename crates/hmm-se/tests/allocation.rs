//! A warm worker allocates nothing, and scoring takes constant memory. This is a program of its
//! own, since it replaces the allocator.

use allocation_counter::measure;
use hmm_se::prelude::*;
use hmm_se::{Categorical, DMatrix, Gaussian, StateHmm, Transitions, generator};

fn check(model: &impl Generative) {
    let (mut worker, data) = (model.worker(), model.sample(30, &mut generator(0)).observations);
    let mut work = || {
        assert!(worker.score(&data).unwrap().is_possible());
        assert_eq!(worker.viterbi(&data).unwrap().states.len(), 30);
        assert_eq!(worker.k_best(&data, 4).unwrap().len(), 4);
        assert_eq!(worker.posteriors(&data).unwrap().rows().len(), 30);
        worker.posteriors_each([&data; 3], |posteriors| assert!(posteriors.is_ok()));
    };
    work();
    assert_eq!(measure(work).count_total, 0);
}

#[test]
fn memory_is_reused() {
    for states in [3, 20] {
        let chain =
            Transitions::uniform((0..states).map(|state| state.to_string()).collect()).unwrap();
        let ones = DMatrix::repeat(states, 2, 1.0);
        check(&StateHmm::new(chain.clone(), Gaussian::diagonal(&ones, &ones).unwrap()).unwrap());
        let emissions = Categorical::uniform(["x", "y"].into_iter().collect(), states);
        let model = StateHmm::new(chain, emissions.unwrap()).unwrap();
        check(&model);
        let long = vec![hmm_se::SymbolId(0); 5000];
        assert!(measure(|| assert!(model.score(&long).is_ok())).bytes_max < 1000);
    }
}
