//! A long trace travels in parts, because the page can do nothing else while it reads a message.

use crate::{News, Reply};
use serde::{Deserialize, Serialize};
use std::mem::take;
use streamlanes_model::{Buffer, ClockRead, HostSpan, NamedRange, Operation, Output, Trace};

/// A few milliseconds of reading.
const MOST_ITEMS: usize = 2000;

/// Takes the lists of a trace that grow with a run.
macro_rules! parts {
    ($($variant:ident($item:ty) of $list:ident,)*) => {
        /// The next items of one of a trace's lists.
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        pub enum Part {
            $($variant(Items<$item>),)*
        }

        impl Part {
            fn add_to(self, gathered: &mut Trace) {
                match self {
                    $(Self::$variant(items) => items.add_to(&mut gathered.$list),)*
                }
            }
        }

        fn split_lists(trace: &mut Trace, send: &mut dyn FnMut(Part)) {
            $(split(&mut trace.$list, Part::$variant, send);)*
        }

        fn put_lists_back(gathered: &mut Trace, trace: &mut Trace) {
            $(put_back(&mut gathered.$list, &mut trace.$list);)*
        }
    };
}

parts! {
    Operations(Operation) of operations,
    Host(HostSpan) of host,
    Ranges(NamedRange) of ranges,
    Buffers(Buffer) of buffers,
    ClockReads(ClockRead) of clock_reads,
    Output(Output) of output,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Items<T> {
    /// How many are left with these, so that the list is never moved to make room.
    left: usize,
    items: Vec<T>,
}

impl<T> Items<T> {
    fn add_to(mut self, list: &mut Vec<T>) {
        list.reserve_exact(self.left);
        list.append(&mut self.items);
    }
}

/// Empties the list if it is long.
fn split<T>(list: &mut Vec<T>, part: fn(Items<T>) -> Part, send: &mut dyn FnMut(Part)) {
    if list.len() > MOST_ITEMS {
        let mut rest = take(list).into_iter();
        while rest.len() > 0 {
            send(part(Items { left: rest.len(), items: rest.by_ref().take(MOST_ITEMS).collect() }));
        }
    }
}

fn trace_in(news: &mut News) -> Option<&mut Trace> {
    match news {
        News::Shown { trace, .. } | News::Finished(trace) => Some(trace),
        _ => None,
    }
}

impl Reply {
    /// Encodes it as one message or more, for an [`Inbox`].
    pub fn send(mut self, mut post: impl FnMut(&[u8])) {
        if let Some(trace) = trace_in(&mut self.news) {
            split_lists(trace, &mut |part| post(&Reply { id: self.id, news: News::Part(part) }.encode()));
        }
        post(&self.encode());
    }
}

/// Puts the messages of one worker together again.
#[derive(Default)]
pub struct Inbox(Trace);

impl Inbox {
    /// Gives a reply once all of it has come.
    pub fn receive(&mut self, message: &[u8]) -> postcard::Result<Option<Reply>> {
        let mut reply = Reply::decode(message)?;
        if let News::Part(part) = reply.news {
            part.add_to(&mut self.0);
            return Ok(None);
        }
        if let Some(trace) = trace_in(&mut reply.news) {
            put_lists_back(&mut self.0, trace);
        }
        Ok(Some(reply))
    }
}

fn put_back<T>(gathered: &mut Vec<T>, list: &mut Vec<T>) {
    if !gathered.is_empty() {
        *list = take(gathered);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(pieces: u64) -> Reply {
        let piece = |time| Output { time, text: format!("{time}\n"), stderr: false, kernel: None };
        let range = NamedRange { thread: 0, name: "short list".into(), start: 1, end: 2, depth: 0 };
        let trace =
            Trace { output: (0..pieces).map(piece).collect(), ranges: vec![range], ..Trace::default() };
        Reply { id: 7, news: News::Finished(Box::new(trace)) }
    }

    #[test]
    fn traces_of_any_length_arrive_whole_and_in_turn() {
        let mut inbox = Inbox::default();
        for (pieces, messages) in [(5000, 4), (2000, 1), (2001, 3), (0, 1)] {
            let mut received = Vec::new();
            reply(pieces).send(|message| received.push(inbox.receive(message).unwrap()));
            assert_eq!(received.len(), messages);
            assert_eq!(received.into_iter().flatten().collect::<Vec<_>>(), [reply(pieces)]);
        }
    }
}
