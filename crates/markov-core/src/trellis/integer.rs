//! Best paths over small integer scores.
