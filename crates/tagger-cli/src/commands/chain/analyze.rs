//! `chain analyze`: all that the library can say of a chain, as one report.

use std::io::Write;

use anyhow::Result;
use markov_core::StateId;
use markov_core::chain::{Chain, ChainError, Class, Classes, Stationary};
use serde::Serialize;

use super::model::{ByState, ModelArgs, numbered};
use crate::context::Context;
use crate::output::{self, Output, number, table};

/// Tables with a column for each closed class or each target state have at most this many.
const MAX_COLUMNS: usize = 12;

/// The most states that are named in a class's line.
const MAX_NAMES: usize = 8;

/// Report classes, periods, long-run shares, absorption, hitting and return times, and entropy
#[derive(clap::Args)]
#[command(alias = "analyse")]
#[command(after_help = "Examples:\n  tagger-cli chain analyze fixtures/ruin.toml\n  \
                        tagger-cli chain analyze fixtures/dna.toml --target C --target G")]
pub(super) struct Args {
    #[command(flatten)]
    model: ModelArgs,
    /// Give the time to reach this state, or any of several [default: each state of a small chain]
    #[arg(long, value_name = "STATE")]
    target: Vec<String>,
    /// Show at most this many rows of each table; --json gives all
    #[arg(long, value_name = "N", default_value_t = 20)]
    rows: usize,
}

struct Report<'a> {
    chain: &'a Chain,
    classes: Classes<'a>,
    /// For each closed class, as are the next two.
    stationary: Vec<Stationary>,
    absorption: Vec<f64>,
    /// Empty if the closed classes are many.
    absorption_by_state: Vec<Vec<f64>>,
    absorption_times: Vec<f64>,
    /// Sets of targets, each with the time from every state.
    hitting: Vec<(Vec<StateId>, Vec<f64>)>,
}

impl Args {
    pub(super) fn run(self, context: &Context) -> Result<()> {
        let (chain, mut out) = (self.model.load(context)?, Output::standard());
        let report = Report::new(&chain, &self.target).map_err(self.model.blame())?;
        if context.json {
            output::write_json(&mut out, &report.json())?;
        } else {
            out.write_all(report.text(self.rows).as_bytes())?;
        }
        out.finish()
    }
}

impl<'a> Report<'a> {
    fn new(chain: &'a Chain, targets: &[String]) -> Result<Self, ChainError> {
        let (classes, states) = (chain.classes(), chain.states());
        let target_sets = match targets {
            [] if states.len() <= MAX_COLUMNS => states.ids().map(|state| vec![state]).collect(),
            [] => Vec::new(),
            named => vec![chain.path(named)?],
        };
        let hitting =
            target_sets.into_iter().map(|set| chain.hitting_times(&set).map(|x| (set, x)));
        let stationary = classes.stationary()?;
        let (absorption, absorption_by_state) = if stationary.len() <= MAX_COLUMNS {
            let by_state = classes.absorption_by_state()?;
            let from_start =
                |probs: &Vec<f64>| probs.iter().zip(&**chain.start()).map(|(a, b)| a * b).sum();
            (by_state.iter().map(from_start).collect(), by_state)
        } else {
            (classes.absorption()?, Vec::new())
        };
        let (absorption_times, hitting) =
            (classes.absorption_times()?, hitting.collect::<Result<_, _>>()?);
        Ok(Self {
            chain,
            classes,
            stationary,
            absorption,
            absorption_by_state,
            absorption_times,
            hitting,
        })
    }

    fn names(&self, states: &[StateId]) -> Vec<&'a str> {
        states.iter().map(|&state| self.chain.states().name(state)).collect()
    }

    fn transient(&self, values: &[f64]) -> impl Iterator<Item = (StateId, f64)> + Clone {
        numbered(values).filter(|&(state, _)| !self.classes.of(state).is_closed())
    }

    /// Each class, with its place among the closed ones if it is closed.
    fn ranked_classes(&self) -> impl Iterator<Item = (Class<'_>, Option<usize>)> {
        let mut places = 0..;
        self.classes
            .iter()
            .map(move |class| (class, class.is_closed().then(|| places.next()).flatten()))
    }

    fn json(&self) -> impl Serialize {
        let chain = self.chain;
        let classes = self.ranked_classes().map(move |(class, place)| ClassJson {
            states: self.names(class.states()),
            closed: class.is_closed(),
            period: class.period(),
            long_run: place.map(|place| LongRunJson {
                stationary: ByState(chain, self.stationary[place].probs.iter().copied()),
                return_times: ByState(chain, self.stationary[place].return_times()),
                entropy_rate_bits: self.stationary[place].entropy_rate_bits(chain),
                absorption_from_start: self.absorption[place],
                absorption: self
                    .absorption_by_state
                    .get(place)
                    .map(|x| ByState(chain, self.transient(x))),
            }),
        });
        let hitting = self.hitting.iter().map(|(targets, times)| HittingJson {
            targets: self.names(targets),
            times: ByState(chain, numbered(times)),
        });
        ReportJson {
            states: chain.states().len(),
            transitions: chain.transition_count(),
            irreducible: self.classes.iter().nth(1).is_none(),
            classes: classes.collect(),
            absorption_times: ByState(chain, self.transient(&self.absorption_times)),
            hitting_times: hitting.collect(),
        }
    }

    fn text(&self, limit: usize) -> String {
        let (chain, count) = (self.chain, self.classes.iter().count());
        let name = |state| chain.states().name(state).to_owned();
        let label = |states: &[StateId]| {
            let shown = self.names(&states[..states.len().min(MAX_NAMES)]).join(", ");
            if states.len() > MAX_NAMES {
                format!("{shown}, … ({} states)", states.len())
            } else {
                shown
            }
        };
        let header = |names: &str| names.split(',').map(String::from).collect::<Vec<_>>();
        let mut text = table([
            ["states".into(), chain.states().len().to_string()],
            ["transitions".into(), chain.transition_count().to_string()],
            ["classes".into(), format!("{count}, of which {} closed", self.stationary.len())],
        ]);

        let rows = self.ranked_classes().map(|(class, place)| {
            let kind = ["transient", "recurrent", "absorbing"]
                [place.map_or(0, |_| 1 + usize::from(class.states().len() == 1))];
            let period = class.period().map_or("none".into(), |period| period.to_string());
            let entropy =
                place.map(|place| number(self.stationary[place].entropy_rate_bits(chain)));
            let reached = place.map(|place| number(self.absorption[place]));
            [label(class.states()), kind.into(), period]
                .into_iter()
                .chain(entropy)
                .chain(reached)
                .collect()
        });
        let columns = header("class,kind,period,bits a step,reached from the start");
        text += &section("Communicating classes", columns, rows, count, limit);

        let long_run =
            self.stationary.iter().flat_map(|class| class.probs.iter().zip(class.return_times()));
        let recurrent = long_run.clone().count();
        let rows =
            long_run.map(|(&(state, p), (_, time))| vec![name(state), number(p), number(time)]);
        let columns = header("state,stationary,steps to return");
        text +=
            &section("In the long run, within each closed class", columns, rows, recurrent, limit);

        let mut columns = header("from,steps");
        let closed = self.classes.closed().take(self.absorption_by_state.len());
        columns.extend(closed.map(|class| format!("ends in {}", label(class.states()))));
        let rows = self.transient(&self.absorption_times).map(|(state, time)| {
            let probs = self.absorption_by_state.iter().map(|probs| number(probs[state.index()]));
            [name(state), number(time)].into_iter().chain(probs).collect()
        });
        text += &section("Absorption", columns, rows, chain.states().len() - recurrent, limit);

        let mut columns = header("from");
        columns.extend(self.hitting.iter().map(|(targets, _)| format!("to {}", label(targets))));
        let rows = chain.states().ids().map(|state| {
            let times = self.hitting.iter().map(|(_, times)| number(times[state.index()]));
            [name(state)].into_iter().chain(times).collect()
        });
        let count = if self.hitting.is_empty() { 0 } else { chain.states().len() };
        text + &section("Expected steps to first reach a state", columns, rows, count, limit)
    }
}

/// A titled table of the first `limit` of `count` rows, or nothing if there are none.
fn section(
    title: &str,
    header: Vec<String>,
    rows: impl Iterator<Item = Vec<String>>,
    count: usize,
    limit: usize,
) -> String {
    if count == 0 {
        return String::new();
    }
    let rest =
        if count > limit { format!("… and {} more\n", count - limit) } else { String::new() };
    format!("\n{title}\n{}{rest}", table([header].into_iter().chain(rows.take(limit))))
}

#[derive(Serialize)]
struct ReportJson<Class, Times, Hitting> {
    states: usize,
    transitions: usize,
    irreducible: bool,
    classes: Vec<Class>,
    absorption_times: Times,
    hitting_times: Vec<Hitting>,
}

#[derive(Serialize)]
struct ClassJson<'a, LongRun> {
    states: Vec<&'a str>,
    closed: bool,
    period: Option<usize>,
    #[serde(flatten)]
    long_run: Option<LongRun>,
}

#[derive(Serialize)]
struct LongRunJson<Probs, Times, Absorption> {
    stationary: Probs,
    return_times: Times,
    entropy_rate_bits: f64,
    absorption_from_start: f64,
    absorption: Option<Absorption>,
}

#[derive(Serialize)]
struct HittingJson<'a, Times> {
    targets: Vec<&'a str>,
    times: Times,
}
