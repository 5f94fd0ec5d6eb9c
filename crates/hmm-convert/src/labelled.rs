//! Estimation by counting, where the data names every state.

use foldhash::HashMap;
use hmm_se::{Categorical, StateHmm, TransitionHmm, Transitions};
use markov_core::handwritten::Symbols;
use markov_core::hmm::{Fit, HmmError, Sequence};
use markov_core::{Alphabet, LogProb, StateId, SymbolId};

use crate::{ConvertError, DEFAULT_BUDGET, Form, Model};

/// How often each state or symbol was chosen.
type Tally<Id> = HashMap<Id, f64>;

struct Counts {
    start: Tally<StateId>,
    moves: Vec<Tally<StateId>>,
    /// By source and target. Where states emit, both are the state.
    emitted: HashMap<(StateId, StateId), Tally<SymbolId>>,
}

impl Model {
    /// The relative frequencies in sequences whose every state is pinned: where arcs emit, the start
    /// too. This is what [`fit`](crate::Trainable::fit) makes of a uniform model, in time and memory
    /// that grow only with what was seen.
    ///
    /// ```
    /// use hmm_convert::{Form, Hmm, Model};
    /// use markov_core::{Alphabet, StateId, SymbolId, handwritten::Symbols, hmm::Sequence};
    ///
    /// let states = Alphabet::from_iter(["D", "N"]);
    /// let symbols = Symbols::from_iter(["the", "cat", "dog"]);
    /// let [cat, dog] = [1, 2].map(|noun| [SymbolId(0), SymbolId(noun)]);
    /// let pins = [Some(StateId(0)), Some(StateId(1))];
    /// let data = [Sequence::pinned(&cat, &pins), Sequence::pinned(&dog, &pins)];
    /// let fit = Model::fit_labelled(Form::StateEmissions, states, symbols, &data)?;
    /// assert!((fit.model.score(&cat)?.prob() - 0.5).abs() < 1e-15);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// There is no symbol, a symbol or its state is not among those given, or the model is too large.
    pub fn fit_labelled(
        form: Form,
        states: Alphabet<StateId>,
        symbols: Symbols,
        data: &[Sequence<SymbolId>],
    ) -> Result<Fit<Self>, ConvertError> {
        let (on_states, sizes) = (form == Form::StateEmissions, [states.len(), symbols.len()]);
        let observations: usize = data.iter().map(|sequence| sequence.observations.len()).sum();
        if observations == 0 {
            return Err(HmmError::NoData.into());
        }
        let (model, log_likelihood) =
            Counts::new(on_states, sizes, data)?.model(on_states, states, symbols)?;
        let model = if model.form() == form { model } else { model.convert(form, usize::MAX)? };

        // Counting is one step from a uniform model, all of whose parameters are free.
        let ([states, symbols], pins) = (sizes, data.iter().map(|it| it.pins.len()).sum::<usize>());
        let uniform =
            pins as f64 * (states as f64).ln() + observations as f64 * (symbols as f64).ln();
        let emitters = if on_states { states } else { states.saturating_pow(2) };
        let parameters =
            emitters.saturating_mul(symbols - 1).saturating_add(states.saturating_pow(2) - 1);
        let history = vec![LogProb::from_ln(-uniform)];
        Ok(Fit {
            model,
            log_likelihood,
            history,
            converged: true,
            restart: 0,
            parameters,
            observations,
        })
    }
}

impl Counts {
    fn new(
        on_states: bool,
        [states, symbols]: [usize; 2],
        data: &[Sequence<SymbolId>],
    ) -> Result<Self, ConvertError> {
        let moves = vec![Tally::default(); states];
        let mut counts = Self { start: Tally::default(), moves, emitted: HashMap::default() };
        for (index, &Sequence { observations, pins }) in data.iter().enumerate() {
            if pins.len() != observations.len() + usize::from(!on_states)
                || !pins.iter().all(|pin| pin.is_some_and(|state| state.index() < states))
                || observations.iter().any(|symbol| symbol.index() >= symbols)
            {
                return Err(ConvertError::Unlabelled { index });
            }
            let path = pins.iter().flatten().copied();
            path.clone().take(1).for_each(|first| add(&mut counts.start, first));
            let steps = path.clone().zip(path.clone().skip(1));
            steps.for_each(|(from, to)| add(&mut counts.moves[from.index()], to));
            let emitters = path.clone().zip(path.skip(usize::from(!on_states)));
            for (emitter, &symbol) in emitters.zip(observations) {
                add(counts.emitted.entry(emitter).or_default(), symbol);
            }
        }
        Ok(counts)
    }

    /// A model with separate emissions, and the likelihood of the counts under it.
    fn model(
        &self,
        on_states: bool,
        states: Alphabet<StateId>,
        symbols: Symbols,
    ) -> Result<(Model, LogProb), ConvertError> {
        let mut rows = Rows::default();
        let start = rows.of(&self.start, states.len())?;
        let moves = self.moves.iter().map(|tally| rows.of(tally, states.len()));
        let moves = moves.collect::<Result<_, _>>()?;
        let transitions = Transitions::from_rows(states, start, moves)?;
        let emitters: Vec<_> = match on_states {
            true => transitions.states().ids().map(|state| (state, state)).collect(),
            false => transitions.arcs().map(|(from, to, _)| (from, to)).collect(),
        };
        let unused = Tally::default();
        let emitted = emitters.iter().map(|key| self.emitted.get(key).unwrap_or(&unused));
        let emitted =
            emitted.map(|tally| rows.of(tally, symbols.len())).collect::<Result<_, _>>()?;
        let emissions = Categorical::from_rows(symbols, emitted)?;
        let model = match on_states {
            true => StateHmm::new(transitions, emissions)?.into(),
            false => TransitionHmm::new(transitions, emissions)?.into(),
        };
        Ok((model, LogProb::from_ln(rows.log_likelihood)))
    }
}

/// What the rows made so far add up to.
#[derive(Default)]
struct Rows {
    entries: usize,
    log_likelihood: f64,
}

impl Rows {
    /// The shares in a tally, or equal ones among all the `choices` if it is empty.
    fn of<Id: Copy + Ord + From<u32>>(
        &mut self,
        tally: &Tally<Id>,
        choices: usize,
    ) -> Result<Vec<(Id, f64)>, ConvertError> {
        self.entries += if tally.is_empty() { choices } else { tally.len() };
        ConvertError::limit("the counted model", self.entries, 4 * DEFAULT_BUDGET)?;
        if tally.is_empty() {
            return Ok((0..choices as u32).map(|id| (id.into(), 1.0 / choices as f64)).collect());
        }
        let mut row: Vec<_> = tally.iter().map(|(&id, &count)| (id, count)).collect();
        row.sort_unstable_by_key(|entry| entry.0);
        let total: f64 = row.iter().map(|entry| entry.1).sum();
        for (_, count) in &mut row {
            self.log_likelihood += *count * (*count / total).ln();
            *count /= total;
        }
        Ok(row)
    }
}

#[inline]
fn add<Id: Eq + std::hash::Hash>(tally: &mut Tally<Id>, id: Id) {
    *tally.entry(id).or_default() += 1.0;
}
