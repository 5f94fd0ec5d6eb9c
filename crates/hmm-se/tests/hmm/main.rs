//! Both forms against enumeration, known answers and their own laws.

mod enumeration;
mod estimation;
mod families;
mod files;
mod known;
mod support;
mod underflow;
