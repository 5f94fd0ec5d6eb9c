//! Brill's tagger: the baseline, then learned rules that rewrite a tag by its context.

mod learn;
mod rule;

use std::io;

use markov_core::Alphabet;
use markov_core::io::FileError;
use markov_core::model_file::ModelReader;
use markov_core::trellis::integer::for_each_where;

use self::learn::Learner;
use self::rule::{Feature, Names, REACH, Rule, TEMPLATES, Token};
use crate::allowed::Allowed;
use crate::baseline::{Baseline, Chooser};
use crate::model::{Decoder, Model, Writer};
use crate::search::Search;
use crate::shape::Shape;
use crate::word_table::WordTable;
use crate::{Corpus, TagError, TagId, Tagset, TrainOptions, Words};

const DEFAULT_RULES: usize = 500;

/// Positions are held in sets of this many.
const BITS: usize = u64::BITS as usize;

/// A sentence's words are marked in this many slots, by their numbers.
const WORD_SLOTS: usize = 1024;

pub(crate) struct Brill {
    baseline: Baseline,
    rules: Vec<Rule>,
    /// The starts and endings that the rules name.
    affixes: WordTable,
    tags: usize,
}

impl Brill {
    pub(crate) fn train(
        mut baseline: Baseline,
        corpus: &Corpus,
        options: &TrainOptions<'_>,
    ) -> Self {
        let most = options.max_rules.unwrap_or(DEFAULT_RULES);
        let (mut met, mut affixes, mut rules) =
            (Alphabet::new(), Alphabet::<u32>::new(), Vec::new());
        let mut learner = Learner::new(corpus, baseline.rows.row(baseline.words.len()), &mut met);
        for mut rule in learner.by_ref().take(most) {
            for (test, value) in rule.tests().iter().zip(&mut rule.values) {
                if test.0 as u8 >= Feature::Start2 as u8 {
                    *value = affixes.intern(met.name(*value));
                }
            }
            rules.push(rule);
            options.report(rules.len(), most);
        }
        baseline.raise_best(&learner.scores(corpus));
        Self { baseline, rules, affixes: WordTable::new(affixes.names()), tags: corpus.tags.len() }
    }

    pub(crate) fn read(reader: &mut ModelReader, tags: usize) -> Result<Self, FileError> {
        let (baseline, rules): (_, Vec<Rule>) = (Baseline::read(reader, tags)?, reader.value()?);
        let valid = |rule: &Rule| {
            usize::from(rule.template) < TEMPLATES.len() && rule.from.max(rule.to).index() < tags
        };
        if !rules.iter().all(valid) {
            return Err(reader.invalid("a rule has an unknown template or tag"));
        }
        Ok(Self { baseline, rules, affixes: WordTable::read(reader)?, tags })
    }

    fn describe(&self, rule: &Rule, tags: &Tagset) -> String {
        rule.describe(&Names {
            tag: &|tag| tags.names().nth(tag as usize).unwrap_or_default(),
            word: &|word| self.baseline.words.word(word),
            affix: &|affix| self.affixes.word(affix),
        })
    }
}

impl Model for Brill {
    fn decoder(&self) -> Box<dyn Decoder + '_> {
        let (tokens, lower, has, can_take, changed) = Default::default();
        let slot = |rule: &Rule| rule.needed_word().map_or(WORD_SLOTS, word_slot);
        Box::new(Rewriter {
            model: self,
            needed_slots: self.rules.iter().map(slot).collect(),
            chooser: self.baseline.chooser(),
            tokens,
            lower,
            has,
            can_take,
            changed,
        })
    }

    fn knows(&self, word: &str) -> bool {
        self.baseline.knows(word)
    }

    fn facts(&self) -> Vec<(&'static str, usize)> {
        [self.baseline.facts(), vec![("rule_count", self.rules.len())]].concat()
    }

    fn rules(&self, tags: &Tagset) -> Vec<String> {
        self.rules.iter().map(|rule| self.describe(rule, tags)).collect()
    }

    fn write(&self, writer: &mut Writer<'_>) -> io::Result<()> {
        self.baseline.write(writer)?;
        writer.value(&self.rules)?;
        self.affixes.write(writer)
    }
}

fn word_slot(word: u32) -> usize {
    word as usize % WORD_SLOTS
}

struct Rewriter<'a> {
    model: &'a Brill,
    /// For each rule, the slot of a word that it needs, or one past them all.
    needed_slots: Vec<usize>,
    chooser: Chooser<'a>,
    /// The sentence, padded.
    tokens: Vec<Token>,
    lower: String,
    /// For each tag, the set of positions that have it. Most rules are dismissed by meeting this
    /// with the next set, without a look at any word.
    has: Vec<u64>,
    /// For each tag, the set of positions that can take it.
    can_take: Vec<u64>,
    changed: Vec<usize>,
}

impl Rewriter<'_> {
    /// Gives each word the baseline's tag.
    fn start(&mut self, words: Words<'_>, allowed: &Allowed) {
        let Self { model, chooser, tokens, lower, has, can_take, .. } = self;
        let sets = words.len().div_ceil(BITS);
        for set in [&mut *has, &mut *can_take] {
            set.clear();
            set.resize(sets * model.tags, 0);
        }
        chooser.choices.0.clear();
        tokens.clear();
        tokens.extend([Token::OUTSIDE; REACH]);
        for (position, word) in words.iter().enumerate() {
            let number = chooser.words.get(words, position);
            chooser.push(number, allowed.at(position));
            let choices = chooser.choices.0.row(position);
            let add = |set: &mut [u64], tag: TagId| {
                set[tag.index() * sets + position / BITS] |= 1 << (position % BITS)
            };
            add(has, choices[0].tag);
            choices.iter().for_each(|choice| add(can_take, choice.tag));
            tokens.push(match number {
                Some(number) => Token::known(number, Shape::of(word), choices[0].tag),
                None => {
                    let tag_of = |word: &str| {
                        Some(chooser.rows.get(chooser.words.get_str(word)? as usize)[0].tag)
                    };
                    Token::unknown(word, choices[0].tag, lower, tag_of, |affix| {
                        model.affixes.get_str(affix)
                    })
                }
            });
        }
        tokens.extend([Token::OUTSIDE; REACH]);
    }

    /// Tags the sentence, and tells `fired` each rule's number and a position that it changed.
    #[inline]
    fn rewrite(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        mut fired: impl FnMut(usize, usize),
    ) {
        self.start(words, allowed);
        let Self { model, needed_slots, tokens, has, can_take, changed, .. } = self;
        let sets = words.len().div_ceil(BITS);
        // Many rules name a word, and few sentences have it.
        let mut is_present = [false; WORD_SLOTS + 1];
        is_present[WORD_SLOTS] = true;
        tokens.iter().for_each(|token| is_present[word_slot(token.word())] = true);
        for_each_where(
            needed_slots,
            |&slot| is_present[slot],
            |number| {
                let rule = &model.rules[number];
                let (from, to) = (rule.from.index() * sets, rule.to.index() * sets);
                for set in 0..sets {
                    let mut open = has[from + set] & can_take[to + set];
                    while open != 0 {
                        let position = set * BITS + open.trailing_zeros() as usize;
                        changed.extend(rule.holds(tokens, position + REACH).then_some(position));
                        open &= open - 1;
                    }
                }
                // A rule sees the tags as they were before it.
                while let Some(position) = changed.pop() {
                    tokens[position + REACH].set_tag(rule.to);
                    has[from + position / BITS] ^= 1 << (position % BITS);
                    has[to + position / BITS] ^= 1 << (position % BITS);
                    fired(number, position);
                }
            },
        );
    }
}

impl Decoder for Rewriter<'_> {
    fn best(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &mut Vec<TagId>,
    ) -> Result<(), TagError> {
        self.rewrite(words, allowed, |_, _| {});
        tags.extend(self.tokens[REACH..][..words.len()].iter().map(Token::tag));
        Ok(())
    }

    /// A word's first weight is how often the rules are right about it, so their tag takes that place.
    fn search(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        search: &mut Search,
    ) -> Result<(), TagError> {
        self.rewrite(words, allowed, |_, _| {});
        for (position, token) in self.tokens[REACH..][..words.len()].iter().enumerate() {
            let choices = self.chooser.choices.0.row_mut(position);
            let place = choices.iter().position(|choice| choice.tag == token.tag()).unwrap_or(0);
            choices[place].tag = choices[0].tag;
            choices[0].tag = token.tag();
        }
        search.run(words, &self.chooser.choices)
    }

    fn notes(
        &mut self,
        words: Words<'_>,
        allowed: &Allowed,
        tags: &Tagset,
        note: &mut dyn FnMut(usize, String),
    ) {
        let model = self.model;
        self.rewrite(words, allowed, |number, position| {
            note(
                position,
                format!("rule {}: {}", number + 1, model.describe(&model.rules[number], tags)),
            );
        });
    }
}
