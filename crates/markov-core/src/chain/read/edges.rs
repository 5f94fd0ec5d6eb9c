//! Edge lists. Threads cut blocks into names and weights; the names are then numbered in order.

use csv::StringRecord;

use super::ReadOptions;
use super::dialect::{BLANKS, Dialect, Splitter, excerpt, is_hashtag};
use super::edge_header::{self, Columns};
use super::numbering::{Collector, Parsed};
use super::plain_names::PlainName;
use super::table::Table;
use crate::chain::Links;
use crate::io::{Block, FileError, map_in_order};

pub(super) fn read(mut table: Table, options: &ReadOptions) -> Result<Links, FileError> {
    let (first, columns) = edge_header::find(&table, options.header)?;
    let (dialect, has_header) = (table.dialect, first > 0);
    table.skip(first);
    let mut collector = Collector::default();
    map_in_order(
        rayon::current_num_threads(),
        |block| table.next_block(block),
        || {
            let splitters =
                [dialect, Dialect { separator: BLANKS, ..dialect }].map(Dialect::splitter);
            let mut parser = Parser { dialect, columns, splitters };
            move |block: &Block, parsed: &mut Parsed| parser.parse(block, parsed)
        },
        |parsed| {
            collector.take(parsed);
            Ok(())
        },
    )?;
    if options.header.is_none() && !has_header && may_start_with_header(&collector.links) {
        let cause = "these names are in no other link, so this may be a header; \
                     pass --header if it is, or else --no-header";
        return Err(table.error(table.sample.first().map(|row| row.line), cause));
    }
    if options.undirected {
        collector.links.add_reverses();
    }
    Ok(collector.links)
}

/// Whether the first link has no weight and joins two words that no other link has, although
/// other links do share nodes.
fn may_start_with_header(Links { nodes, ends, weights }: &Links) -> bool {
    let has_digit = |name: &str| name.contains(char::is_numeric);
    let is_word =
        |name: &str| name.len() > 2 && !(has_digit(name) && nodes.names().skip(2).any(has_digit));
    weights.is_empty()
        && nodes.len() < 2 * ends.len()
        && ends[0] == [0, 1]
        && nodes.names().take(2).all(is_word)
        && ends[1..].as_flattened().iter().all(|&node| node > 1)
}

struct Parser {
    dialect: Dialect,
    columns: Columns,
    /// The file's own, and one for blanks, since people mix those with tabs.
    splitters: [Splitter; 2],
}

impl Parser {
    fn parse(&mut self, block: &Block, parsed: &mut Parsed) -> Result<(), FileError> {
        let is_plain = self.columns == Columns::plain(self.columns.weight.is_some());
        let (text, mut at) = (&*block.text, 0);
        while at < text.len() {
            if is_plain
                && let Some(end) = self
                    .quick_line::<u32>(text, at, parsed)
                    .or_else(|| self.quick_line::<&str>(text, at, parsed))
            {
                at = end;
                continue;
            }
            let line = text[at..].split_inclusive('\n').next().unwrap_or_default();
            self.any_line(line, parsed).map_err(|cause| block.error_at(at, cause))?;
            at += line.len();
        }
        Ok(())
    }

    /// Takes a line of two names that need no care and perhaps a weight, and gives its end.
    #[inline(always)]
    fn quick_line<'a, Name: PlainName<'a>>(
        &self,
        text: &'a str,
        at: usize,
        parsed: &mut Parsed,
    ) -> Option<usize> {
        let bytes = text.as_bytes();
        let past_separator =
            |at: usize| (*bytes.get(at)? == self.dialect.separator).then_some(at + 1);
        let (source, at) = Name::read(text, at, self.dialect.separator)?;
        let (target, mut at) = Name::read(text, past_separator(at)?, self.dialect.separator)?;
        let mut weight = None;
        if self.columns.weight.is_some() {
            let start = past_separator(at)?;
            let (number, length) = fast_float2::parse_partial::<f64, _>(&bytes[start..]).ok()?;
            at = start + length;
            let is_sound = (0.0..f64::INFINITY).contains(&number)
                && !self.dialect.is_ambiguous(&text[start..at]);
            weight = Some(is_sound.then_some(number)?);
        }
        at += usize::from(*bytes.get(at)? == b'\r');
        if *bytes.get(at)? != b'\n' {
            return None;
        }
        let names = [source.keep(parsed), target.keep(parsed)];
        parsed.names.extend_from_slice(&names);
        if let Some(weight) = weight {
            parsed.weights.push(weight);
        }
        Some(at + 1)
    }

    fn any_line(&mut self, line: &str, parsed: &mut Parsed) -> Result<(), String> {
        let Columns { ends, weight, width } = self.columns;
        let least = ends.into_iter().chain(weight).max().unwrap_or_default() + 1;
        let fits = |cells: &StringRecord| {
            (least..=width).contains(&cells.len()) && ends.iter().all(|&end| !cells[end].is_empty())
        };
        let [own, by_blanks] = &mut self.splitters;
        let mut cells = own.split(line);
        if cells.is_empty() {
            return Ok(());
        }
        if !fits(cells) {
            let found = cells.iter().filter(|cell| !cell.is_empty()).count();
            let expected = ["a source and a target", "a source, a target and a weight"];
            let expected = expected[usize::from(weight.is_some())];
            cells = Some(by_blanks.split(line))
                .filter(|cells| self.dialect.separator == b'\t' && fits(cells))
                .filter(|cells| found == cells.len() || !line.trim_end_matches(' ').contains('\t'))
                .ok_or_else(|| format!("expected {expected}; the line has {found} cell(s)"))?;
        }
        parsed.weights.extend(weight.map(|at| self.dialect.weight(&cells[at])).transpose()?);
        if !self.dialect.hashtags && is_hashtag(&cells[ends[1]]) && !line.contains('"') {
            let name = excerpt(&cells[ends[1]]);
            return Err(format!("{name:?} would start a comment as a source; put it in quotes"));
        }
        for end in ends {
            let name = parsed.keep(&cells[end]);
            parsed.names.push(name);
        }
        Ok(())
    }
}
