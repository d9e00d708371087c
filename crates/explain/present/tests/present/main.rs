mod export;
mod timeline;
mod traces;
mod views;
