//! Tagging a stream, from one format to another.

use std::io::{self, Write};

use markov_core::io::{Block, FileError, Input, map_in_order};

use super::analysis::Analysis;
use super::formats::Tagged;
use super::framing::Framing;
use super::record::{Fault, LineCounter, ReadOptions, Reader, Record};
use super::{Format, Tokenizer};
use crate::{MAX_K, Tagger};

/// A block's bytes times the number of taggings stay near this, to bound the memory for its output.
const MAX_BLOCK_WORK: usize = 2 << 20;

/// About this many words are tagged at once: enough to keep the processor busy while it waits for
/// memory, and few enough for their scores to stay in its nearest caches.
const GROUP_WORDS: usize = 512;

/// What a [`Pipeline`] reads and writes.
#[derive(Clone, Debug)]
pub struct PipelineOptions {
    /// The input's format. By default its extension decides, and otherwise it is prose.
    pub from: Option<Format>,
    /// The output's format; by default [`Format::default_output`].
    pub to: Option<Format>,
    /// How raw text is split; by default [`Tagger::tokenizer`].
    pub tokenizer: Option<Tokenizer>,
    /// The key of a JSON object's text.
    pub text_field: String,
    /// Write this many of each sentence's best taggings, up to [`MAX_K`].
    pub nbest: Option<usize>,
    /// Write the probability of each tag.
    pub confidence: bool,
    /// Keep the tags that the input has, and fill the gaps.
    pub keep_tags: bool,
    /// Log a bad record as a warning, write a stand-in for it, and go on.
    pub skip_errors: bool,
    /// The most threads to use; by default one for each core. The output is the same for any.
    pub threads: Option<usize>,
}

impl Default for PipelineOptions {
    fn default() -> Self {
        Self {
            from: None,
            to: None,
            tokenizer: None,
            text_field: "text".into(),
            nbest: None,
            confidence: false,
            keep_tags: false,
            skip_errors: false,
            threads: None,
        }
    }
}

/// Why a [`Pipeline`] stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PipelineError {
    /// The input cannot be read or tagged.
    #[error(transparent)]
    Input(#[from] FileError),
    /// The output cannot be written.
    #[error(transparent)]
    Output(#[from] io::Error),
    /// The options cannot be met.
    #[error("{0}")]
    Options(String),
}

/// Tags streams in bounded memory, on all cores and in order. Each answer is flushed as soon as
/// its record has arrived.
///
/// ```
/// use hmm_tagger::text::{Pipeline, PipelineOptions};
/// use hmm_tagger::{Column, Input, Tagger};
///
/// let (taggers, mut output) = ([Tagger::english(Column::Upos)], Vec::new());
/// let mut pipeline = Pipeline::new(&taggers, PipelineOptions::default());
/// pipeline.run(&mut Input::from_text("note", "It works.\n"), &mut output)?;
/// assert_eq!(output, b"It/PRON works/VERB ./PUNCT\n");
/// # Ok::<(), hmm_tagger::text::PipelineError>(())
/// ```
pub struct Pipeline<'a> {
    taggers: &'a [Tagger],
    options: PipelineOptions,
    /// The line ends that the last input's output lacks before another may follow it.
    owed: &'static str,
    skipped: u64,
}

/// The results of one block.
#[derive(Default)]
struct Results {
    bytes: Vec<u8>,
    skipped: Vec<FileError>,
}

impl<'a> Pipeline<'a> {
    /// The first tagger gives the tags. In CoNLL-U output a second one fills the other column.
    pub fn new(taggers: &'a [Tagger], options: PipelineOptions) -> Self {
        Self { taggers, options, owed: "", skipped: 0 }
    }

    /// Tags all of `input`. Further calls add to the same output.
    ///
    /// # Errors
    ///
    /// Reading, tagging or writing fails. All before the fault has been written.
    pub fn run(
        &mut self,
        input: &mut Input,
        output: &mut (dyn Write + Send),
    ) -> Result<(), PipelineError> {
        let Self { taggers, options, owed, skipped } = self;
        let (from, to) = options.formats(input.name());
        let job = &Job::new(taggers, options, from, to)?;
        tracing::debug!("tagging {} from {from} to {to}", input.name());
        if options.skip_errors {
            input.mark_bad_bytes();
        }
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        let threads = options.threads.unwrap_or_else(cores);
        if threads == 1 {
            input.spare_the_cache();
        }
        let most = options.nbest.map_or(usize::MAX, |k| MAX_BLOCK_WORK / k);
        let mut separator = *owed;
        map_in_order(
            threads,
            |block| Ok(from.syntax().framing.next_block(input, block, most)?),
            || {
                let mut analyses: Vec<_> =
                    job.taggers.iter().map(|tagger| Analysis::new(tagger, to)).collect();
                let mut reader = Reader::default();
                move |block: &Block, results: &mut Results| {
                    Ok(job.tag_block(block, &mut reader, &mut analyses, results)?)
                }
            },
            |results| {
                *skipped += results.skipped.len() as u64;
                results.skipped.drain(..).for_each(|error| tracing::warn!("skipped {error}"));
                if !results.bytes.is_empty() {
                    output.write_all(std::mem::take(&mut separator).as_bytes())?;
                    output.write_all(&results.bytes)?;
                    *owed = missing_line_ends(&results.bytes, to);
                }
                results.bytes.clear();
                Ok(output.flush()?)
            },
        )
    }

    /// How many bad records have been skipped.
    pub fn skipped(&self) -> u64 {
        self.skipped
    }
}

impl PipelineOptions {
    /// The formats in which the input of this name is read and written.
    #[doc(hidden)]
    pub fn formats(&self, name: &str) -> (Format, Format) {
        let from = self.from.or(Format::from_path(name)).unwrap_or(Format::Text);
        (from, self.to.unwrap_or(from.default_output()))
    }
}

/// What all threads share for one input.
struct Job<'a> {
    taggers: &'a [Tagger],
    options: &'a PipelineOptions,
    reading: ReadOptions<'a>,
    to: Format,
    write: fn(&Tagged, &mut Vec<u8>),
}

impl<'a> Job<'a> {
    fn new(
        taggers: &'a [Tagger],
        options: &'a PipelineOptions,
        format: Format,
        to: Format,
    ) -> Result<Self, PipelineError> {
        let refuse = |cause: String| Err(PipelineError::Options(cause));
        let Some(write) = to.syntax().write else {
            return refuse(format!("the format {to} has no place for tags"));
        };
        if options.nbest.is_some_and(|k| !(1..=MAX_K).contains(&k)) {
            return refuse(format!("the number of taggings must be from 1 to {MAX_K}"));
        }
        let taggers = match taggers {
            [] => return refuse("there is no tagger".into()),
            [one, other, ..] if to.has_both_columns() && one.column() != other.column() => {
                &taggers[..2]
            }
            _ => &taggers[..1],
        };
        let tokenizer = options.tokenizer.unwrap_or_else(|| taggers[0].tokenizer());
        let (text_field, gaps) = (&*options.text_field, options.keep_tags);
        let reading = ReadOptions { format, tokenizer, text_field, gaps };
        Ok(Self { taggers, options, reading, to, write })
    }

    fn tag_block(
        &self,
        block: &Block,
        reader: &mut Reader,
        analyses: &mut [Analysis],
        results: &mut Results,
    ) -> Result<(), FileError> {
        let (from, mut lines) = (self.reading.format, LineCounter::new(block));
        let mut answer = |record: &Record, parsed: Result<(), Fault>, analyses: &mut [Analysis]| {
            let text = record.text(&block.text);
            let outcome = parsed.and_then(|()| self.analyse(record, text, analyses));
            let tagged = Tagged { block: &block.text, text, record, analyses, from };
            let Err(fault) = outcome else {
                (self.write)(&tagged, &mut results.bytes);
                return Ok(());
            };
            if !self.options.skip_errors {
                return Err(fault.in_block(&mut lines));
            }
            let source = block.text[record.extent.clone()].replace('\0', "\u{fffd}");
            let stand_in = (self.to.syntax().stand_in)(&source, from == self.to, fault.cause());
            results.bytes.extend(stand_in.bytes());
            results.skipped.push(fault.in_block(&mut lines));
            Ok(())
        };
        let PipelineOptions { confidence, keep_tags, nbest, .. } = *self.options;
        let is_plain = !confidence && !keep_tags && nbest.is_none();
        reader.read_groups(block, self.reading, GROUP_WORDS, |records, last| {
            let (sound, faulty) = records.split_at(records.len() - usize::from(last.is_err()));
            if is_plain {
                analyses.iter_mut().for_each(|analysis| analysis.run_ahead(sound, &block.text));
            }
            sound.iter().try_for_each(|record| answer(record, Ok(()), analyses))?;
            faulty.first().map_or(Ok(()), |record| answer(record, last, analyses))
        })
    }

    #[inline]
    fn analyse(&self, record: &Record, text: &str, analyses: &mut [Analysis]) -> Result<(), Fault> {
        let mut keeps = [self.options.keep_tags; 2];
        // A format with one tag gives it to the tagger that has such tags.
        if keeps[0] && analyses.len() == 2 && !self.reading.format.has_both_columns() {
            keeps[1] = !analyses[0].has_tags_of(record, text);
            keeps[0] = !keeps[1];
        }
        let mut work = analyses.iter_mut().zip(keeps);
        work.try_for_each(|(analysis, keeps)| analysis.run(record, text, self.options, keeps))
    }
}

/// CoNLL-U comes back as it came, and so may end without its blank line.
fn missing_line_ends(written: &[u8], format: Format) -> &'static str {
    let content = written.trim_ascii_end();
    match written[content.len()..].iter().filter(|&&byte| byte == b'\n').count() {
        _ if format.syntax().framing != Framing::Paragraph || content.is_empty() => "",
        0 => "\n\n",
        1 => "\n",
        _ => "",
    }
}
