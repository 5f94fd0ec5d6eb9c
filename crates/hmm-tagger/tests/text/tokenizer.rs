use hmm_tagger::text::Tokenizer;
use unicode_segmentation::UnicodeSegmentation;

/// Tokens with spaces between them, and ` | ` between sentences.
fn split(tokenizer: Tokenizer, text: &str) -> String {
    let sentences = tokenizer.sentences(text).into_iter();
    let joined = sentences.map(|tokens| tokens.into_iter().map(|at| &text[at]).collect::<Vec<_>>());
    joined.map(|words| words.join(" ")).collect::<Vec<_>>().join(" | ")
}

#[test]
fn english_words_follow_the_treebank() {
    let cases = [
        ("\"Hi\"", "\" Hi \""),
        ("I can't, won’t and shouldn't've", "I ca n't , wo n’t and should n't 've"),
        ("Ann's dogs' O'Neil cannot, dont", "Ann 's dogs ' O'Neil can not , do nt"),
        ("its tail; its a cat", "its tail ; it s a cat"),
        ("a well-known e-mail to non-members", "a well - known e-mail to non-members"),
        ("$1,234.50 or 5% at 10:30pm", "$ 1,234.50 or 5 % at 10:30 pm"),
        ("the 3rd, '90s, 10-12 or 555-0100", "the 3rd , '90s , 10 - 12 or 555-0100"),
        ("(see https://a.org/b_(c)?d=1).", "( see https://a.org/b_(c)?d=1 ) ."),
        ("<a.b+c@d-e.org>, notes.pdf", "< a.b+c@d-e.org > , notes.pdf"),
        ("@ann #news AT&T and/or w/o", "@ann #news AT&T and / or w/o"),
        ("“so”—well... ok?!", "“ so ” — well ... ok ?!"),
        ("fun👩‍👩‍👧🇫🇷👍🏽 :-)", "fun 👩‍👩‍👧 🇫🇷 👍🏽 :-)"),
        ("_Moby Dick_ a_b v1.2.3 M.Sc. too", "_ Moby Dick _ a_b v1.2.3 M.Sc. too"),
        ("cafe\u{301}s\u{a0}open", "cafe\u{301}s open"),
    ];
    for (text, tokens) in cases {
        assert_eq!(split(Tokenizer::English, text), tokens);
    }
}

#[test]
fn sentences_end_where_a_reader_ends_them() {
    let cases = [
        ("Dr. J. Lee left. so did I", "Dr. J. Lee left . | so did I"),
        ("The U.S. Army met at 5 p.m. It rained.", "The U.S. Army met at 5 p.m . | It rained ."),
        (
            "\"Why?\" she asked. \"No.\" He left.",
            "\" Why ? \" she asked . | \" No . \" | He left .",
        ),
        ("See No. 5. Say no. Then go", "See No. 5 . | Say no . | Then go"),
        ("1. Mix it. 2. Bake", "1 . Mix it . | 2 . Bake"),
        ("Great! :) See you", "Great ! :) | See you"),
        ("A title\n\nOne line\nwraps at Mr.\nLee.\n", "A title | One line wraps at Mr. Lee ."),
        ("Go to St.\nPaul, on Elm St.\nGo", "Go to St. Paul , on Elm St . | Go"),
        ("Buy:\n- eggs\n- milk", "Buy : | - eggs | - milk"),
        (
            "\"Who?\" Tom asked. \"Go!\" Ann left.",
            "\" Who ? \" Tom asked . | \" Go ! \" | Ann left .",
        ),
        ("\"Is it\nyou?\"\nshe asked.", "\" Is it you ? \" she asked ."),
        ("I . . . see . . . No.", "I . . . see . . . | No ."),
        (
            "In Lee, Mass. at noon. Go to Mass. Pray",
            "In Lee , Mass. at noon . | Go to Mass . | Pray",
        ),
        ("It ended.Then we left", "It ended . | Then we left"),
    ];
    for (text, sentences) in cases {
        assert_eq!(split(Tokenizer::English, text), sentences);
    }
    assert_eq!(split(Tokenizer::Unicode, "M. Roy dort. Oui ?"), "M . Roy dort . | Oui ?");
    assert_eq!(split(Tokenizer::Unicode, "你好。再见！"), "你 好 。 | 再 见 ！");
}

#[test]
fn a_line_end_closes_a_sentence_unless_it_wraps_it() {
    let long = "we walked on and on down the long road that leads away from";
    let cases: [(String, String); 8] = [
        ("dogs bark\ncats purr\nBirds sing\n".into(), "dogs bark | cats purr | Birds sing".into()),
        ("I met\nAnn in New\nYork.".into(), "I met Ann in New York .".into()),
        ("Dogs bark\nWhere is it?".into(), "Dogs bark | Where is it ?".into()),
        (format!("Roads\nAnn and {long} home."), format!("Roads | Ann and {long} home .")),
        (
            format!("{long} New\nYork {long} old\nBoston"),
            format!("{long} New York {long} old Boston"),
        ),
        ("# Use\nrun it\n## Next\nstop.".into(), "# Use | run it | ## Next | stop .".into()),
        ("Do:\n1. mix\n   well\n2) bake it.".into(), "Do : | 1 . mix well | 2 ) bake it .".into()),
        ("```\nx\n```\nso.".into(), "``` | x | ``` | so .".into()),
    ];
    for (text, sentences) in cases {
        assert_eq!(split(Tokenizer::English, &text), sentences);
        assert_eq!(split(Tokenizer::English, &text.replace('\n', " \r\n")), sentences);
    }
    let many = Tokenizer::English.sentences(&"the dog runs\n".repeat(12_000));
    assert!(many.len() == 12_000 && many.iter().all(|sentence| sentence.len() == 3));
}

#[test]
fn tokens_cover_all_but_white_space_in_order() {
    let is_space = |letter: char| letter.is_whitespace() || letter == '\u{200b}';
    let mut generator = markov_core::generator(1);
    for round in 0..3000 {
        let text = super::jumble(&mut generator, round % 60);
        for tokenizer in [Tokenizer::English, Tokenizer::Unicode] {
            let mut done = 0;
            for sentence in tokenizer.sentences(&text) {
                assert!(!sentence.is_empty(), "{text:?}");
                for token in sentence {
                    assert!(text[done..token.start].chars().all(is_space), "{text:?}");
                    assert!(!text[token.clone()].is_empty(), "{text:?}");
                    assert!(!text[token.clone()].contains(char::is_whitespace), "{text:?}");
                    done = token.end;
                }
            }
            assert!(text[done..].chars().all(is_space), "{text:?}");
        }
    }
}

#[test]
fn unicode_words_are_those_of_the_standard() {
    let text = "Où est l'élève n°3,5 ? Привет, мир — İstanbul'da γειά עִבְרִית カタカナ漢字 a_b 1.5km";
    let expected: Vec<_> = text.split_word_bounds().filter(|word| *word != " ").collect();
    assert_eq!(Tokenizer::Unicode.words(text), expected);
}
