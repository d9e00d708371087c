//! Predictions. A question stores no answer that the engine can work out.

use crate::LessonError;
use serde::{Deserialize, Serialize};

/// The most choices, or operations to order, in one question.
pub const MOST_ITEMS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub prompt: String,
    pub ask: Ask,
}

/// Operations are named by their labels on the timeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case", deny_unknown_fields)]
pub enum Ask {
    /// The total time: exactly in ideal units, and otherwise to within a fifth.
    Time,
    /// The order in which these operations start. Those that start together may go either way.
    Order(Vec<String>),
    /// Which of these pairs of operations are ever running at the same moment.
    Overlaps(Vec<(String, String)>),
    /// Which of these texts this run prints, each as a whole line.
    Prints(Vec<String>),
    /// Which of these whole outputs CUDA allows. Any run of spaces or line ends matches any other.
    Possible(Vec<String>),
    /// How many different outputs CUDA allows.
    OutputCount,
    /// In how many orders CUDA may run the copies and kernels, one at a time.
    OrderCount,
    /// Which of [`OUTCOMES`] describes it.
    Outcome,
    /// Play the scheduler: a legal order of these operations that prints `output`.
    Schedule { operations: Vec<String>, output: String },
    /// For what no run can show. `right` counts from 0.
    Choice { choices: Vec<String>, right: usize },
}

/// The choices of [`Ask::Outcome`].
pub const OUTCOMES: [&str; 4] = [
    "It finishes, with no error",
    "It finishes, but has a race",
    "It hangs",
    "It has another error, such as a bad address",
];

/// What the student fills in.
#[derive(Clone, Debug, PartialEq)]
pub enum Form {
    /// `unit` is empty for a count.
    Number {
        unit: &'static str,
    },
    /// With `several`, any number may be right, none included.
    Pick {
        choices: Vec<String>,
        several: bool,
    },
    Order {
        items: Vec<String>,
    },
}

/// Choices and items are given by their places in the [`Form`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Reply {
    Number(f64),
    Picked(Vec<usize>),
    Order(Vec<usize>),
}

/// The engine's answer to a question.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Key {
    Number {
        value: f64,
        tolerance: f64,
    },
    /// In rising order.
    Picked(Vec<usize>),
    /// Each pair in `before` must keep its order, and the `prints` of the items, one after the
    /// other, must give `output`.
    Order {
        before: Vec<(usize, usize)>,
        prints: Vec<String>,
        output: String,
    },
}

/// A text with each run of spaces and line ends as one space, and none at its ends.
pub fn words(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Question {
    /// `time_unit` is [`crate::Lesson::time_unit`].
    pub fn form(&self, time_unit: &'static str) -> Form {
        let pick = |choices: Vec<String>, several| Form::Pick { choices, several };
        match &self.ask {
            Ask::Time => Form::Number { unit: time_unit },
            Ask::OutputCount | Ask::OrderCount => Form::Number { unit: "" },
            Ask::Order(items) | Ask::Schedule { operations: items, .. } => {
                Form::Order { items: items.clone() }
            }
            Ask::Overlaps(pairs) => pick(pairs.iter().map(|(a, b)| format!("{a} and {b}")).collect(), true),
            Ask::Prints(texts) | Ask::Possible(texts) => pick(texts.clone(), true),
            Ask::Outcome => pick(OUTCOMES.map(String::from).into(), false),
            Ask::Choice { choices, .. } => pick(choices.clone(), false),
        }
    }

    pub(crate) fn check(&self) -> Result<(), LessonError> {
        if self.prompt.trim().is_empty() {
            return Err(LessonError::NoPrompt);
        }
        let (Form::Pick { choices: items, .. } | Form::Order { items }) = self.form("") else {
            return Ok(());
        };
        if !(2..=MOST_ITEMS).contains(&items.len()) {
            return Err(LessonError::ChoiceCount { most: MOST_ITEMS });
        }
        if let Some((_, twice)) =
            items.iter().enumerate().find(|(index, item)| items[..*index].contains(item))
        {
            return Err(LessonError::RepeatedChoice(twice.clone()));
        }
        match self.ask {
            Ask::Choice { right, .. } if right >= items.len() => Err(LessonError::NoRightChoice),
            _ => Ok(()),
        }
    }
}

impl Form {
    /// A reply in words.
    pub fn describe(&self, reply: &Reply) -> String {
        let named = |items: &[String], places: &[usize]| -> Vec<String> {
            places.iter().filter_map(|&place| items.get(place).cloned()).collect()
        };
        match (self, reply) {
            (Self::Number { unit: "units" }, Reply::Number(1.0)) => "1 unit".into(),
            (Self::Number { unit }, Reply::Number(value)) => format!("{value} {unit}").trim_end().into(),
            (Self::Pick { .. }, Reply::Picked(places)) if places.is_empty() => "none of them".into(),
            (Self::Pick { choices, .. }, Reply::Picked(places)) => named(choices, places).join("; "),
            (Self::Order { items }, Reply::Order(places)) => named(items, places).join(", "),
            _ => "an answer to another kind of question".into(),
        }
    }
}

/// Why a reply is wrong, without giving the right one away.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum WrongReply {
    #[error("That is too low.")]
    TooLow,
    #[error("That is too high.")]
    TooHigh,
    #[error("A choice that you picked is wrong.")]
    WrongChoice,
    #[error("A right choice is missing.")]
    MissingChoice,
    #[error("Put each operation in once.")]
    Incomplete,
    #[error("“{second}” does not come before “{first}”.")]
    Reversed { first: String, second: String },
    #[error("That order is allowed, but prints “{0}”.")]
    Prints(String),
    #[error("That answers another kind of question.")]
    OtherKind,
}

impl Key {
    pub fn judge(&self, form: &Form, reply: &Reply) -> Result<(), WrongReply> {
        let require = |holds: bool, why: WrongReply| if holds { Ok(()) } else { Err(why) };
        match (self, form, reply) {
            (Self::Number { value, tolerance }, _, Reply::Number(given)) => require(
                (given - value).abs() <= *tolerance,
                if given < value { WrongReply::TooLow } else { WrongReply::TooHigh },
            ),
            (Self::Picked(right), _, Reply::Picked(given)) => {
                require(given.iter().all(|place| right.contains(place)), WrongReply::WrongChoice)?;
                require(right.iter().all(|place| given.contains(place)), WrongReply::MissingChoice)
            }
            (Self::Order { before, prints, output }, Form::Order { items }, Reply::Order(order)) => {
                let place = |item: usize| order.iter().position(|&each| each == item);
                let whole = order.len() == prints.len() && items.len() == prints.len();
                require(
                    whole && (0..prints.len()).all(|item| place(item).is_some()),
                    WrongReply::Incomplete,
                )?;
                if let Some(&(first, second)) =
                    before.iter().find(|(first, second)| place(*first) > place(*second))
                {
                    return Err(WrongReply::Reversed {
                        first: items[first].clone(),
                        second: items[second].clone(),
                    });
                }
                let printed = printed_by(prints, order);
                require(printed == words(output), WrongReply::Prints(printed))
            }
            _ => Err(WrongReply::OtherKind),
        }
    }

    /// A right reply, if there is one.
    pub fn solution(&self) -> Option<Reply> {
        match self {
            Self::Number { value, .. } => Some(Reply::Number(*value)),
            Self::Picked(right) => Some(Reply::Picked(right.clone())),
            Self::Order { before, prints, output } => {
                let mut search = OrderSearch {
                    before,
                    prints,
                    output: words(output),
                    order: Vec::new(),
                    tried: Vec::new(),
                };
                search.tried.resize(1 << prints.len().min(MOST_ITEMS), false);
                (prints.len() <= MOST_ITEMS && search.extend(0)).then_some(Reply::Order(search.order))
            }
        }
    }
}

fn printed_by(prints: &[String], order: &[usize]) -> String {
    words(&order.iter().map(|&item| prints[item].as_str()).collect::<String>())
}

struct OrderSearch<'a> {
    before: &'a [(usize, usize)],
    prints: &'a [String],
    output: String,
    order: Vec<usize>,
    /// For each set of items, whether starting with those has led nowhere.
    tried: Vec<bool>,
}

impl OrderSearch<'_> {
    /// `placed` has a bit for each item in `order`.
    fn extend(&mut self, placed: usize) -> bool {
        let printed = printed_by(self.prints, &self.order);
        if self.order.len() == self.prints.len() {
            return printed == self.output;
        }
        if !self.output.starts_with(&printed) || std::mem::replace(&mut self.tried[placed], true) {
            return false;
        }
        let is_placed = |item: usize| placed >> item & 1 == 1;
        for item in (0..self.prints.len()).filter(|&item| !is_placed(item)) {
            if self.before.iter().all(|&(first, second)| second != item || is_placed(first)) {
                self.order.push(item);
                if self.extend(placed | 1 << item) {
                    return true;
                }
                self.order.pop();
            }
        }
        false
    }
}
