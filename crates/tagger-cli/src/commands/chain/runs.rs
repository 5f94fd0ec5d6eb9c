//! Walks as text, where a state may be a run of letters or words that moves on by one at a step.

use markov_core::StateId;
use markov_core::chain::{Chain, ChainError};
use markov_core::io::composed;

pub(super) struct Runs<'a> {
    chain: &'a Chain,
    /// What stands between two tokens: a blank between words, and nothing between letters.
    between: &'static str,
    /// The tokens in a state; 1 where the states are no runs.
    length: usize,
    /// Whether white space is among the letters.
    has_blanks: bool,
}

impl<'a> Runs<'a> {
    pub(super) fn new(chain: &'a Chain, letters: bool) -> Self {
        let between = if letters { "" } else { " " };
        let runs = Self { chain, between, length: 1, has_blanks: false };
        let (mut states, length) = (chain.states().ids(), runs.tokens(StateId(0)).count());
        let moves_on = |from| chain.transitions(from).all(|(to, _)| runs.overlaps(from, to));
        let is_run = |state| {
            runs.tokens(state).count() == length && (moves_on(state) || runs.absorbs(state))
        };
        let slides = length > 1 && states.clone().all(is_run) && states.any(moves_on);
        let length = if slides { length } else { 1 };
        let has_blank = |name: &str| {
            name.contains(|letter: char| letter.is_ascii_whitespace())
                && name.chars().count() == length
        };
        Self { length, has_blanks: letters && chain.states().names().any(has_blank), ..runs }
    }

    /// The states that a line passes through. As in fitting, blanks at its ends do not count.
    pub(super) fn read_line(&self, line: &str) -> Result<Vec<StateId>, ChainError> {
        let line = line.trim();
        let words = line.split_ascii_whitespace();
        if self.has_blanks {
            self.slide(line)
        } else if self.length == 1 && !self.between.is_empty() {
            self.chain.path(words)
        } else {
            self.slide(&Vec::from_iter(words).join(self.between))
        }
    }

    /// The states that a command's arguments pass through. They may be whole runs of words.
    pub(super) fn read_arguments(&self, words: &[String]) -> Result<Vec<StateId>, ChainError> {
        let is_state = |word: &String| self.length == 1 || self.cut(word).count() == self.length;
        if self.has_blanks {
            self.slide(&words.join(" "))
        } else if !self.between.is_empty() && words.iter().all(is_state) {
            self.chain.path(words)
        } else {
            self.read_line(&words.join(" "))
        }
    }

    /// What a step into `state` adds to the text.
    pub(super) fn added_by(&self, state: StateId) -> String {
        let last = self.tokens(state).last().filter(|_| self.length > 1);
        [self.between, last.unwrap_or(self.chain.states().name(state))].concat()
    }

    /// Whether the text can go no further: a step from `state` leads back to it, yet spells nothing.
    pub(super) fn ends_at(&self, state: StateId) -> bool {
        self.length > 1 && self.absorbs(state) && !self.overlaps(state, state)
    }

    /// The text of a whole walk.
    pub(super) fn text(&self, walk: &[StateId]) -> String {
        let first = walk.first().map(|&state| self.chain.states().name(state).to_owned());
        let steps = walk.windows(2).take_while(|step| !self.ends_at(step[0]));
        first.into_iter().chain(steps.map(|step| self.added_by(step[1]))).collect()
    }

    fn slide(&self, text: &str) -> Result<Vec<StateId>, ChainError> {
        let text = composed(text);
        if (1..self.length).contains(&self.cut(&text).take(self.length).count()) {
            return Err(ChainError::UnknownState(text.into_owned()));
        }
        let place = |token: &str| token.as_ptr().addr() - text.as_ptr().addr();
        let runs = self.cut(&text).zip(self.cut(&text).skip(self.length - 1));
        self.chain.path(runs.map(|(first, last)| &text[place(first)..place(last) + last.len()]))
    }

    fn cut<'t>(&self, text: &'t str) -> impl Iterator<Item = &'t str> + use<'t> {
        let is_letters = self.between.is_empty();
        let tokens = text.split_inclusive(move |letter| is_letters || letter == ' ');
        tokens.map(move |token| if is_letters { token } else { token.trim_end_matches(' ') })
    }

    fn tokens(&self, state: StateId) -> impl Iterator<Item = &'a str> + use<'a> {
        self.cut(self.chain.states().name(state))
    }

    fn overlaps(&self, from: StateId, to: StateId) -> bool {
        self.tokens(from).skip(1).zip(self.tokens(to)).all(|(one, other)| one == other)
    }

    fn absorbs(&self, state: StateId) -> bool {
        self.chain.transitions(state).map(|(to, _)| to).eq([state])
    }
}
