//! A long trace travels in parts, because the page can do nothing else while it reads a message.

use crate::{News, Reply};
use serde::{Deserialize, Serialize};
use std::collections::HashMap;
use std::mem::take;
use streamlanes_model::{Buffer, ClockRead, HostSpan, NamedRange, Operation, Output};
use streamlanes_present::timeline::{Arrow, Bar, Place};

/// A few milliseconds of reading.
const MOST_ITEMS: usize = 2000;

/// The next items of one long list.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Part {
    /// Counts the lists of a reply in the order of [`visit_lists`].
    list: usize,
    /// How many are left with these, so that the list is never moved to make room.
    left: usize,
    items: Items,
}

trait Item: Sized {
    fn into_items(list: Vec<Self>) -> Items;
    fn from_items(items: Items) -> Option<Vec<Self>>;
}

macro_rules! items {
    ($($variant:ident($item:ty),)*) => {
        #[derive(Debug, PartialEq, Serialize, Deserialize)]
        enum Items {
            $($variant(Vec<$item>),)*
        }

        impl Items {
            fn append_to(self, gathered: Option<Self>, left: usize) -> Self {
                match self {
                    $(Self::$variant(mut items) => {
                        let mut list = gathered.and_then(<$item as Item>::from_items).unwrap_or_default();
                        list.reserve_exact(left);
                        list.append(&mut items);
                        Self::$variant(list)
                    })*
                }
            }
        }

        $(impl Item for $item {
            fn into_items(list: Vec<Self>) -> Items {
                Items::$variant(list)
            }

            fn from_items(items: Items) -> Option<Vec<Self>> {
                if let Items::$variant(list) = items { Some(list) } else { None }
            }
        })*
    };
}

items! {
    Operations(Operation),
    Host(HostSpan),
    Ranges(NamedRange),
    Buffers(Buffer),
    ClockReads(ClockRead),
    Output(Output),
    Bars(Bar),
    Arrows(Arrow),
    Places(Option<Place>),
}

trait Visitor {
    fn visit<T: Item>(&mut self, list: &mut Vec<T>);
}

/// Shows the visitor each list that grows with a run.
fn visit_lists(news: &mut News, visitor: &mut impl Visitor) {
    let (trace, layouts) = match news {
        News::Shown { trace, assessment, .. } => (trace, &mut assessment.layouts[..]),
        News::Finished(trace) => (trace, &mut [][..]),
        _ => return,
    };
    visitor.visit(&mut trace.operations);
    visitor.visit(&mut trace.host);
    visitor.visit(&mut trace.ranges);
    visitor.visit(&mut trace.buffers);
    visitor.visit(&mut trace.clock_reads);
    visitor.visit(&mut trace.output);
    for (_, layout) in layouts {
        visitor.visit(&mut layout.arrows);
        for row in layout.lanes.iter_mut().flat_map(|lane| &mut lane.rows) {
            visitor.visit(&mut row.0);
        }
        for places in layout.places_mut() {
            visitor.visit(places);
        }
    }
}

/// Empties each list that is long, and sends it.
struct Splitter<F> {
    list: usize,
    send: F,
}

impl<F: FnMut(Part)> Visitor for Splitter<F> {
    fn visit<T: Item>(&mut self, list: &mut Vec<T>) {
        if list.len() > MOST_ITEMS {
            let mut rest = take(list).into_iter();
            while rest.len() > 0 {
                let left = rest.len();
                let items = T::into_items(rest.by_ref().take(MOST_ITEMS).collect());
                (self.send)(Part { list: self.list, left, items });
            }
        }
        self.list += 1;
    }
}

/// Puts back the lists that were sent ahead.
struct Joiner {
    list: usize,
    gathered: HashMap<usize, Items>,
}

impl Visitor for Joiner {
    fn visit<T: Item>(&mut self, list: &mut Vec<T>) {
        if let Some(whole) = self.gathered.remove(&self.list).and_then(T::from_items) {
            *list = whole;
        }
        self.list += 1;
    }
}

impl Reply {
    /// Encodes it as one message or more, for an [`Inbox`].
    pub fn send(mut self, mut post: impl FnMut(&[u8])) {
        let id = self.id;
        let send = |part| post(&Reply { id, news: News::Part(part) }.encode());
        visit_lists(&mut self.news, &mut Splitter { list: 0, send });
        post(&self.encode());
    }
}

/// Puts the messages of one worker together again.
#[derive(Default)]
pub struct Inbox(HashMap<usize, Items>);

impl Inbox {
    /// Gives a reply once all of it has come.
    pub fn receive(&mut self, message: &[u8]) -> postcard::Result<Option<Reply>> {
        let mut reply = Reply::decode(message)?;
        if let News::Part(Part { list, left, items }) = reply.news {
            let gathered = self.0.remove(&list);
            self.0.insert(list, items.append_to(gathered, left));
            return Ok(None);
        }
        visit_lists(&mut reply.news, &mut Joiner { list: 0, gathered: take(&mut self.0) });
        Ok(Some(reply))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use streamlanes_analysis::Assessment;
    use streamlanes_model::{HostThread, Trace};
    use streamlanes_present::timeline::{Grouping, Layout};

    fn reply(pieces: u64) -> Reply {
        let piece = |time| Output { time, text: format!("{time}\n"), stderr: false, kernel: None };
        let range = NamedRange { thread: 0, name: "short list".into(), start: 1, end: 2, depth: 0 };
        let trace =
            Trace { output: (0..pieces).map(piece).collect(), ranges: vec![range], ..Trace::default() };
        Reply { id: 7, news: News::Finished(Box::new(trace)) }
    }

    #[test]
    fn a_long_layout_arrives_whole_in_short_messages() {
        let shown = || {
            let range =
                |start| NamedRange { thread: 0, name: String::new(), start, end: start + 1, depth: 0 };
            let threads = vec![HostThread { name: String::new() }];
            let trace = Trace { ranges: (0..5000).map(range).collect(), threads, ..Trace::default() };
            let layouts =
                [Grouping::Engines, Grouping::Streams].map(|it| (it, Layout::new(&trace, it))).into();
            let assessment = Assessment { layouts, ..Assessment::default() };
            Reply { id: 1, news: News::Shown { trace: Box::new(trace), assessment, is_last: true } }
        };
        let mut inbox = Inbox::default();
        let mut received = Vec::new();
        shown().send(|message| received.push(inbox.receive(message).unwrap()));
        // The ranges and the bars of each layout take three messages each.
        assert_eq!(received.len(), 10);
        assert_eq!(received.pop().flatten(), Some(shown()));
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
