mod export;
mod palette;
mod runs;
mod stage;
mod steps;
mod timeline;
mod traces;
mod views;
