//! Paying, judged by what is stored and by what the bank receives.

mod audit;
mod office;
mod outbox;
mod runs;
mod scheduling;
mod seed;
mod walkthrough;
