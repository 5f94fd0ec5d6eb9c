//! The bundled English models. `models/README.md` has their credit and licence.

use std::sync::OnceLock;

use markov_core::model_file::{Aligned, ModelReader};

use crate::{Column, Tagger};

static UPOS: &Aligned<[u8]> = &Aligned(*include_bytes!("../models/english-upos.model"));
static XPOS: &Aligned<[u8]> = &Aligned(*include_bytes!("../models/english-xpos.model"));

impl Tagger {
    /// The bundled English tagger, for universal tags or for Penn tags ([`Column::Xpos`]). It is
    /// used where it lies in the program, so this takes microseconds.
    ///
    /// It was trained on the UD English Web Treebank, and shares its licence, CC BY-SA 4.0.
    ///
    /// ```
    /// use hmm_tagger::{Column, Tagger};
    ///
    /// let words = ["We", "can", "open", "the", "can"];
    /// assert_eq!(Tagger::english(Column::Xpos).tag(&words)?, ["PRP", "MD", "VB", "DT", "NN"]);
    /// # Ok::<(), hmm_tagger::TagError>(())
    /// ```
    pub fn english(column: Column) -> Self {
        static OPENED: [OnceLock<Tagger>; 2] = [const { OnceLock::new() }; 2];
        let (opened, bytes) = match column {
            Column::Upos => (&OPENED[0], UPOS),
            Column::Xpos => (&OPENED[1], XPOS),
        };
        let open = || {
            ModelReader::embedded("the bundled model", bytes)
                .and_then(Self::read)
                .expect("the bundled model is checked by the crate's tests")
        };
        opened.get_or_init(open).clone()
    }
}
