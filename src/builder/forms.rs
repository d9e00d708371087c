//! The inspector's forms, as data: each field has a label, a value and the change that it makes.

mod group;
mod kernel;
mod region;
mod resources;
mod several;
mod step;

use super::editor::{Editor, Panel};
use std::{fmt::Display, ops::RangeInclusive, str::FromStr, sync::Arc};
use streamlanes_scenario::{Scenario, StepId};

type Outcome = Result<(), String>;
type Edit = dyn Fn(&mut Scenario, &str) -> Outcome + Send + Sync;
type Command = dyn Fn(Editor, &str) + Send + Sync;

pub struct Form {
    pub title: String,
    pub fields: Vec<Field>,
    /// Sets the keys of the next fields apart from those of like fields.
    scope: String,
}

#[derive(Clone)]
pub struct Field {
    pub key: String,
    pub label: String,
    pub value: String,
    pub control: Control,
    pub change: Change,
    /// It shares a line with its neighbour.
    pub is_half: bool,
    /// It says what the work is, which a challenge does not allow to change.
    pub is_work: bool,
}

#[derive(Clone, PartialEq)]
pub enum Control {
    /// `kind` is the input's type.
    Text {
        kind: &'static str,
        placeholder: String,
    },
    Code,
    /// Its value is the index of an option.
    Choice(Vec<String>),
    Check,
    Button,
    Heading,
    /// A paragraph of this class.
    Note(&'static str),
}

#[derive(Clone)]
pub enum Change {
    None,
    Edit(Arc<Edit>),
    Command(Arc<Command>),
}

/// Stores an accepted value in the scenario.
trait Store<T>: Fn(&mut Scenario, T) + Send + Sync + 'static {}
impl<T, F: Fn(&mut Scenario, T) + Send + Sync + 'static> Store<T> for F {}

/// `None` if there is nothing to edit.
pub fn form(
    panel: Panel,
    scenario: &Scenario,
    selected: &[StepId],
    ideal_units: bool,
    buffer_page: usize,
) -> Option<Form> {
    match (panel, selected) {
        (Panel::Steps, []) => None,
        (Panel::Steps, [id]) => Some(step::form(scenario, scenario.step(*id)?, ideal_units)),
        (Panel::Steps, ids) => Some(several::form(scenario, ids, ideal_units)),
        (Panel::Stream(id), _) => Some(resources::stream(scenario, scenario.stream(id)?)),
        (Panel::Buffers, _) => Some(resources::buffers(scenario, buffer_page)),
    }
}

impl Field {
    fn half(&mut self) -> &mut Self {
        self.is_half = true;
        self
    }

    fn work(&mut self) -> &mut Self {
        self.is_work = true;
        self
    }

    fn placeholder(&mut self, text: impl Into<String>) -> &mut Self {
        if let Control::Text { placeholder, .. } = &mut self.control {
            *placeholder = text.into();
        }
        self
    }
}

impl Form {
    fn new(title: impl Into<String>, scope: String) -> Self {
        Self { title: title.into(), fields: Vec::new(), scope }
    }

    /// Adds the fields of one of several like parts.
    fn part(&mut self, name: impl Display, add: impl FnOnce(&mut Self)) {
        let outer = self.scope.len();
        self.scope += &format!("/{name}");
        add(self);
        self.scope.truncate(outer);
    }

    /// Adds fields that all say what the work is.
    fn work(&mut self, add: impl FnOnce(&mut Self)) {
        let first = self.fields.len();
        add(self);
        self.fields[first..].iter_mut().for_each(|field| field.is_work = true);
    }

    fn push(&mut self, label: &str, value: String, control: Control, change: Change) -> &mut Field {
        let key = format!("{}/{label}/{:?}", self.scope, std::mem::discriminant(&control));
        let index = self.fields.len();
        self.fields.push(Field {
            key,
            label: label.into(),
            value,
            control,
            change,
            is_half: false,
            is_work: false,
        });
        &mut self.fields[index]
    }

    fn edit(
        &mut self,
        label: &str,
        value: impl Display,
        control: Control,
        change: impl Fn(&mut Scenario, &str) -> Outcome + Send + Sync + 'static,
    ) -> &mut Field {
        self.push(label, value.to_string(), control, Change::Edit(Arc::new(change)))
    }

    fn heading(&mut self, text: &str) {
        self.push(text, String::new(), Control::Heading, Change::None);
    }

    fn note(&mut self, text: &str) {
        self.push(text, String::new(), Control::Note("hint"), Change::None);
    }

    fn warning(&mut self, text: &str) {
        self.push(text, String::new(), Control::Note("banner warning"), Change::None);
    }

    /// The next field starts a line, even if there is room for it on this one.
    fn line_break(&mut self) {
        self.push("", String::new(), Control::Note("break"), Change::None);
    }

    /// A text that `parse` accepts, or else refuses with a reason.
    fn text<T>(
        &mut self,
        label: &str,
        value: impl Display,
        parse: impl Fn(&str) -> Result<T, String> + Send + Sync + 'static,
        store: impl Store<T>,
    ) -> &mut Field {
        let control = Control::Text { kind: "text", placeholder: String::new() };
        self.edit(label, value, control, move |scenario, text| {
            parse(text.trim()).map(|value| store(scenario, value))
        })
    }

    fn number<T>(
        &mut self,
        label: &str,
        value: T,
        range: RangeInclusive<T>,
        store: impl Store<T>,
    ) -> &mut Field
    where
        T: FromStr + Display + PartialOrd + Send + Sync + 'static,
    {
        let field = self.text(label, value, move |text| whole_number(text, &range), store);
        field.control = Control::Text { kind: "number", placeholder: String::new() };
        field
    }

    fn choice<T>(
        &mut self,
        label: &str,
        value: T,
        options: Vec<(T, String)>,
        store: impl Store<T>,
    ) -> &mut Field
    where
        T: Clone + PartialEq + Send + Sync + 'static,
    {
        let (values, names): (Vec<T>, Vec<String>) = options.into_iter().unzip();
        let chosen = values.iter().position(|option| *option == value).unwrap_or(0);
        self.edit(label, chosen, Control::Choice(names), move |scenario, index| {
            let value = index.parse().ok().and_then(|index: usize| values.get(index));
            value
                .map(|value| store(scenario, value.clone()))
                .ok_or_else(|| "Choose one from the list.".into())
        })
    }

    fn check(&mut self, label: &str, value: bool, store: impl Store<bool>) {
        self.edit(label, value, Control::Check, move |scenario, text| {
            store(scenario, text == "true");
            Ok(())
        });
    }

    fn button(&mut self, label: &str, change: impl Fn(&mut Scenario) + Send + Sync + 'static) -> &mut Field {
        self.edit(label, "", Control::Button, move |scenario, _| {
            change(scenario);
            Ok(())
        })
    }

    fn command(&mut self, label: &str, command: impl Fn(Editor) + Send + Sync + 'static) -> &mut Field {
        self.push(
            label,
            String::new(),
            Control::Button,
            Change::Command(Arc::new(move |editor, _| command(editor))),
        )
    }
}

fn whole_number<T: FromStr + Display + PartialOrd>(
    text: &str,
    range: &RangeInclusive<T>,
) -> Result<T, String> {
    let number = text.trim().parse().ok().filter(|number| range.contains(number));
    number.ok_or_else(|| format!("Use a whole number from {} to {}.", range.start(), range.end()))
}

fn any_text(text: &str) -> Result<String, String> {
    Ok(text.into())
}

fn named<T>(options: impl IntoIterator<Item = (T, &'static str)>) -> Vec<(T, String)> {
    options.into_iter().map(|(value, name)| (value, name.into())).collect()
}

/// The GPUs in use, and one more if there can be.
fn gpus(scenario: &Scenario) -> Vec<(u32, String)> {
    streamlanes_scenario::limits::GPU
        .take(scenario.gpus() as usize + 1)
        .map(|gpu| (gpu, format!("GPU {gpu}")))
        .collect()
}

/// A [`Store`] that runs `$change` if the action of step `$id` still matches `$pattern`.
macro_rules! in_action {
    ($id:expr, $pattern:pat, |$value:pat_param| $change:expr) => {
        move |scenario: &mut Scenario, $value| {
            if let Some($pattern) = scenario.step_mut($id).map(|step| &mut step.action) {
                $change
            }
        }
    };
}
use in_action;
