//! Matrices, edge lists and FASTA, as people save them.

mod dialect;
mod edge_header;
mod edges;
mod fasta;
mod matrix;
mod numbering;
mod packed;
mod plain_names;
mod table;

pub use fasta::{Fasta, Record};

use self::table::Table;
use super::{Chain, Graph, Links};
use crate::handwritten::{Document, Stored, Syntax};
use crate::io::{FileError, Input};
use crate::{Distribution, Normalization};

/// What the lines of a delimited file are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// The rows of a transition matrix, with or without labels.
    Matrix,
    /// Links: a source, a target and perhaps a weight.
    Edges,
}

/// What to assume of a delimited file. By default it is all told from the first lines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ReadOptions {
    /// Whether it is a matrix or an edge list.
    pub layout: Option<Layout>,
    /// Whether an edge list's first row names its columns.
    pub header: Option<bool>,
    /// Whether each link of an edge list also runs backwards.
    pub undirected: bool,
    /// What a matrix holds. An edge list always holds weights.
    pub normalization: Normalization,
}

impl ReadOptions {
    /// The layout that was given or that other options imply, and else the likelier one.
    fn choose(&self, table: &Table, is_matrix: fn(&Table) -> bool) -> Layout {
        let is_of_counts =
            || self.normalization == Normalization::Weights && matrix::is_square(table);
        match self.layout {
            Some(layout) => layout,
            None if !edge_header::is_named(table) && (is_matrix(table) || is_of_counts()) => {
                Layout::Matrix
            }
            None => Layout::Edges,
        }
    }
}

impl Chain {
    /// Reads a chain from any of its text forms: hand-written, a matrix, or an edge list.
    ///
    /// ```
    /// use markov_core::chain::{Chain, ReadOptions};
    /// use markov_core::io::Input;
    ///
    /// let mut input = Input::from_text("weather.csv", ";sun;rain\nsun;0,9;0,1\nrain;0,5;0,5\n");
    /// let chain = Chain::read(&mut input, &ReadOptions::default())?;
    /// assert_eq!(chain.transition(chain.state("sun")?, chain.state("rain")?), 0.1);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The text is none of these, or holds no valid chain.
    pub fn read(input: &mut Input, options: &ReadOptions) -> Result<Self, FileError> {
        if options.layout.is_none() && is_handwritten(input)? {
            return Self::from_document(&Document::read(input)?);
        }
        let table = Table::open(input)?;
        if options.choose(&table, matrix::may_be) == Layout::Matrix {
            return matrix::read(table)?.into_chain(options.normalization, input);
        }
        let links = edges::read(table, options)?;
        Self::from_links(links, Normalization::Weights).map_err(|cause| input.error(cause))
    }
}

fn is_handwritten(input: &mut Input) -> Result<bool, FileError> {
    let sets_kind = |line: &str| {
        line.split_once('=').is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case("kind"))
    };
    let is_named = Syntax::of(input.name()).is_some();
    let start = input.peek()?;
    Ok(is_named || start.trim_start().starts_with('{') || start.lines().any(sets_kind))
}

impl Links {
    /// Reads an edge list, or a matrix whose rows are the sources. Names are text, so `007` and `7`
    /// are two nodes.
    ///
    /// # Errors
    ///
    /// A line is no link, or there are no links.
    pub fn read(input: &mut Input, options: &ReadOptions) -> Result<Self, FileError> {
        if options.layout.is_none() && is_handwritten(input)? {
            return Err(input.error("expected an edge list or a matrix, not TOML or JSON"));
        }
        let table = Table::open(input)?;
        let mut links = match options.choose(&table, matrix::is_likely) {
            Layout::Edges => return edges::read(table, options),
            Layout::Matrix => matrix::read(table)?.into_links(),
        };
        if options.undirected {
            links.add_reverses();
        }
        Ok(links)
    }
}

impl Graph {
    /// Reads a distribution to teleport by: on each line a node and perhaps its weight.
    ///
    /// # Errors
    ///
    /// A line names no node of this graph or has no weight after it, or all weights are 0.
    pub fn read_teleport(&self, input: &mut Input) -> Result<Distribution, FileError> {
        let mut table = Table::open(input)?;
        let is_node = |name: &str| self.node(name).is_ok();
        let is_heading = |row: &&table::Row| {
            !is_node(&row.cells[0])
                && row.cells.get(1).is_some_and(|cell| dialect::number(cell).is_none())
                && !is_node(&row.cells.iter().collect::<Vec<_>>().join(" "))
        };
        table.skip(table.sample.iter().take_while(is_heading).count());
        let (mut weights, mut splitter) = (vec![0.0; self.nodes().len()], table.dialect.splitter());
        let mut block = crate::io::Block::default();
        while table.next_block(&mut block)? {
            for line in block.lines() {
                let (name, weight) = match splitter.split(line.text) {
                    cells if cells.is_empty() => continue,
                    _ if is_node(line.text.trim()) => (line.text.trim(), Ok(1.0)),
                    cells if cells.len() == 1 => (&cells[0], Ok(1.0)),
                    cells if cells.len() == 2 => (&cells[0], table.dialect.weight(&cells[1])),
                    _ => return Err(line.error("expected a node and its weight")),
                };
                let node = self.node(name).map_err(|cause| line.error(cause))?;
                weights[node.index()] += weight.map_err(|cause| line.error(cause))?;
            }
        }
        Distribution::from_weights(weights).map_err(|_| input.error("no node has any weight"))
    }
}
