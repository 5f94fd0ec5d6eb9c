use ngram_hmm::{Counter, Input, Options, Smoothing, Unit};

use crate::support::*;

fn count_lines(text: &str, options: Options) -> String {
    let mut lines = Vec::new();
    counter(text, options).write_counts(&mut lines).unwrap();
    String::from_utf8(lines).unwrap()
}

fn of_counts(lines: &str, options: Options) -> Counter {
    let mut counter = Counter::new(options).unwrap();
    counter.read_counts(&mut Input::from_text("counts", lines)).unwrap();
    counter
}

#[test]
fn many_words_are_read_as_if_line_by_line() {
    // Long shared beginnings, in several blocks, with enough words to be numbered in batches.
    let line = |n: u32| format!("w{n} a-long-beginning-{} w{}\n", n * 7 % 9001, n / 3);
    let (text, options) = ((0..16_000).map(line).collect::<String>(), Options::default());
    let mut by_line = Counter::new(options.clone()).unwrap();
    text.lines().for_each(|line| by_line.add_line(line).unwrap());
    let (mut expected, mut found) = (Vec::new(), Vec::new());
    by_line.write_counts(&mut expected).unwrap();
    counter(&text, options.clone()).write_counts(&mut found).unwrap();
    assert!(found == expected);
    let ngrams = str::from_utf8(&found).unwrap().lines().map(|line| line.split('\t').next());
    assert!(ngrams.is_sorted_by(|one, next| one < next));

    let faulty = text + "a <s> b\nc\n";
    let read = Counter::new(options).unwrap().read_text(&mut Input::from_text("text", &faulty));
    assert!(read.unwrap_err().to_string().starts_with("text:16001: <s> stands inside"));
}

#[test]
fn a_budget_changes_no_byte() {
    let text = random_text(1, 400, 3000);
    for (smoothing, order) in smoothings().zip([5, 1, 3, 8, 2]) {
        let free =
            Options { prune: [0, 0, 0, 1][..order.min(4)].into(), ..options(order, smoothing) };
        let tight = Options { memory: Some(16 << 10), ..free.clone() };
        assert!(binary(counter(&text, tight.clone())) == binary(counter(&text, free.clone())));
        assert!(count_lines(&text, tight) == count_lines(&text, free));
    }
}

#[test]
fn shards_counted_apart_give_the_same_model() {
    let shards = [random_text(2, 150, 5000), random_text(3, 400, 5000)];
    for order in [1, 2, 4, 8] {
        let options = Options { order, ..Options::default() };
        let lines = shards.each_ref().map(|text| count_lines(text, options.clone()));
        assert!(lines[0].lines().is_sorted());
        let whole = binary(counter(&shards.concat(), options.clone()));
        assert!(binary(of_counts(&lines.concat(), options)) == whole, "order {order}");
    }
}

#[test]
fn counts_may_be_of_a_higher_order_or_of_the_highest_alone() {
    let (text, trigrams) = (random_text(4, 40, 9), Options::default());
    let all = count_lines(&text, Options { order: 4, ..Options::default() });
    let highest = all
        .split_inclusive('\n')
        .filter(|line| line.starts_with("<s>") || line.matches(' ').count() == 3);
    let expected = binary(counter(&text, trigrams.clone()));
    assert!(binary(of_counts(&highest.collect::<String>(), trigrams.clone())) == expected);
    assert!(binary(of_counts(&all, trigrams)) == expected);
}

#[test]
fn huge_counts_add_up() {
    let lines = "a b\t6e12\na c\t1000000000000\na c\t1000000000000\n";
    let model = of_counts(lines, options(2, Smoothing::MaximumLikelihood)).train().unwrap();
    assert_close(model.step(model.context(&[model.word("a")]), model.word("b")).0.prob(), 0.75);
}

#[test]
fn counts_that_cannot_make_the_model_are_refused() {
    let error = |lines| of_counts(lines, Options::default()).train().unwrap_err().to_string();
    assert!(error("a b\t2\n").contains("reach only order 2"));
    assert!(error("a\t1\na b c\t1\n").contains("without its first word"));
    assert_eq!(error(""), "there is no text to learn from");
    let letters = Options { order: 1, unit: Unit::Letters, ..Options::default() };
    let error = of_counts("a\t1\nthe\t2\n", letters).train().unwrap_err().to_string();
    assert!(error.ends_with("the counts hold the word \"the\""));
}

#[test]
fn text_trains_the_same_however_it_was_saved() {
    let clean = "caf\u{e9} b\na\u{a0}c\n";
    let saved = "\u{feff}<s> cafe\u{301} \t b </s> \r\n\r\n  \n<s> a\u{a0}c";
    for unit in [Unit::Words, Unit::Letters] {
        let options = Options { unit, ..Options::default() };
        assert_eq!(train(saved, options.clone()), train(clean, options));
    }
    assert!(train(clean, Options::default()).vocabulary().id("a\u{a0}c").is_some());
}

#[test]
fn blank_lines_count_on_request() {
    let options = Options { blank_lines: true, ..options(2, Smoothing::MaximumLikelihood) };
    assert_close(train("a\n\n", options).score("").unwrap().prob(), 0.5);
}

#[test]
fn rare_unlisted_and_literal_unknown_words_are_one_word() {
    let options = options(2, Smoothing::WittenBell);
    let literal = train("a <unk> a\na <unk>\n", options.clone());
    assert_eq!(train("a x a\na y\n", Options { prune: vec![1], ..options.clone() }).sizes()[0], 4);
    let mut listed = Counter::with_words(options.clone(), ["a"]).unwrap();
    ["a x a", "a y"].into_iter().for_each(|line| listed.add_line(line).unwrap());
    assert_eq!(listed.train().unwrap(), literal);
    let mut closed = Counter::with_words(Options { closed: true, ..options }, ["a"]).unwrap();
    assert!(closed.add_line("a x").unwrap_err().to_string().contains("\"x\""));
}

#[test]
fn words_with_one_hash_are_refused_and_not_confused() {
    let text = "a-longer-word-of-24bytes w0008439'8$?)uNf-24bytes\n";
    let error = counter(text, Options::default()).train().unwrap_err().to_string();
    assert!(error.contains("a-longer-word") && error.contains("the same hash"), "{error}");
}
