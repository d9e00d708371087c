//! The part of the author's form that sets a lesson's question or challenge.

use super::controls::{afresh, check_box, text_field};
use crate::state::State;
use leptos::prelude::*;
use streamlanes_lessons::{Ask, Goal, Lesson, Question, Task};

/// Joins the two operations of a pair, on one line.
const PAIR: &str = " | ";
/// Starts the line of the right choice.
const RIGHT: &str = "*";

/// Each kind of task, with nothing filled in.
fn kinds() -> Vec<(&'static str, Option<Task>)> {
    let ask = |ask| Some(Task::Question(Question { prompt: String::new(), ask }));
    vec![
        ("None", None),
        ("Challenge: change it to reach a goal", Some(Task::Challenge(Goal::default()))),
        (
            "Challenge: play the scheduler",
            ask(Ask::Schedule { operations: Vec::new(), output: String::new() }),
        ),
        ("Predict the total time", ask(Ask::Time)),
        ("Predict the order of starts", ask(Ask::Order(Vec::new()))),
        ("Predict what overlaps", ask(Ask::Overlaps(Vec::new()))),
        ("Predict what is printed", ask(Ask::Prints(Vec::new()))),
        ("Predict which outputs are possible", ask(Ask::Possible(Vec::new()))),
        ("Count the possible outputs", ask(Ask::OutputCount)),
        ("Count the possible orders", ask(Ask::OrderCount)),
        ("Predict a race, a hang or an error", ask(Ask::Outcome)),
        ("Multiple choice", ask(Ask::Choice { choices: Vec::new(), right: 0 })),
    ]
}

fn is_same_kind(one: &Option<Task>, other: &Option<Task>) -> bool {
    use std::mem::discriminant;
    match (one, other) {
        (Some(Task::Question(one)), Some(Task::Question(other))) => {
            discriminant(&one.ask) == discriminant(&other.ask)
        }
        _ => one.as_ref().map(discriminant) == other.as_ref().map(discriminant),
    }
}

pub fn task_editor(state: State, draft: RwSignal<Lesson>) -> AnyView {
    let kind =
        Memo::new(move |_| kinds().iter().position(|(_, task)| is_same_kind(task, &draft.read().task)));
    // What was typed for each kind, so that a look at another kind loses none of it.
    let typed = StoredValue::new(kinds().into_iter().map(|(_, task)| task).collect::<Vec<_>>());
    let choose = move |event: web_sys::Event| {
        if let Some(left) = kind.get_untracked() {
            typed.write_value()[left] = draft.read_untracked().task.clone();
        }
        let chosen = event_target_value(&event).parse::<usize>().ok();
        let mut task = chosen.and_then(|index| typed.read_value().get(index).cloned()).flatten();
        if let (Some(Task::Question(new)), Some(old)) = (&mut task, draft.read_untracked().question()) {
            new.prompt.clone_from(&old.prompt);
        }
        draft.update(|lesson| lesson.task = task);
    };
    let option = |(index, (name, _))| view! { <option value=index selected=kind.get_untracked() == Some(index)>{name}</option> };
    let fields = move || {
        kind.track();
        Some(match draft.get_untracked().task? {
            Task::Question(question) => question_fields(state, draft, question),
            Task::Challenge(goal) => goal_fields(draft, goal),
        })
    };
    view! {
        <div class="lesson-box">
            <label class="field"><span>"Task"</span><select on:change=choose>{kinds().into_iter().enumerate().map(option).collect_view()}</select></label>
            {afresh(fields)}
        </div>
    }
    .into_any()
}

fn goal_fields(draft: RwSignal<Lesson>, goal: Goal) -> AnyView {
    let change = move |change: &dyn Fn(&mut Goal)| {
        draft.update(|lesson| {
            if let Some(Task::Challenge(goal)) = &mut lesson.task {
                change(goal);
            }
        });
    };
    let number = |label: &'static str,
                  step: &'static str,
                  value: Option<f64>,
                  store: fn(&mut Goal, Option<f64>)| {
        let on_input =
            move |event: web_sys::Event| change(&|goal| store(goal, event_target_value(&event).parse().ok()));
        view! { <label class="field"><span>{label}</span><input type="number" min="0" step=step value=value on:input=on_input /></label> }
    };
    let set_output = move |text: String| {
        change(&|goal| goal.output = Some(text.clone()).filter(|text| !text.trim().is_empty()))
    };
    view! {
        <p class="hint">"Leave empty what does not matter. A solution must always keep the work and have no race."</p>
        {number("Longest total time, in units or ms", "any", goal.time, |goal, time| goal.time = time)}
        {number("Most waits", "1", goal.waits.map(f64::from), |goal, waits| goal.waits = waits.map(|waits| waits as u32))}
        {text_field("Output that it must print", 2, goal.output.unwrap_or_default(), set_output)}
        {check_box("It may take no more device memory", goal.same_memory, move |same| change(&|goal| goal.same_memory = same))}
        {check_box("It must hang", goal.deadlock, move |hangs| change(&|goal| goal.deadlock = hangs))}
    }
    .into_any()
}

fn question_fields(state: State, draft: RwSignal<Lesson>, question: Question) -> AnyView {
    let field = move |label, lines, value, store: fn(&mut Question, String)| {
        let changed = move |text| {
            draft.update(|lesson| {
                if let Some(Task::Question(question)) = &mut lesson.task {
                    store(question, text);
                }
            });
        };
        text_field(label, lines, value, changed)
    };
    let list = list_of(&question.ask).map(|(label, lines)| {
        field(label, 4, lines.join("\n"), |question, text| set_list(&mut question.ask, &text))
    });
    let set_output = |question: &mut Question, text| {
        if let Ask::Schedule { output, .. } = &mut question.ask {
            *output = text;
        }
    };
    let output = match &question.ask {
        Ask::Schedule { output, .. } => Some(field("The output to produce", 2, output.clone(), set_output)),
        _ => None,
    };
    let names_operations = matches!(question.ask, Ask::Order(_) | Ask::Overlaps(_) | Ask::Schedule { .. });
    let operations = move || {
        let trace = state.trace.get().filter(|_| names_operations)?;
        let labels = trace
            .operations
            .iter()
            .filter(|operation| operation.engine.is_some())
            .map(|it| it.label.as_str());
        Some(
            view! { <p class="hint">{format!("On the timeline: {}", labels.take(24).collect::<Vec<_>>().join(", "))}</p> },
        )
    };
    view! { {field("Question", 2, question.prompt.clone(), |question, text| question.prompt = text)} {list} {operations} {output} }.into_any()
}

/// The label and the lines of a question's list, if it has one.
fn list_of(ask: &Ask) -> Option<(&'static str, Vec<String>)> {
    Some(match ask {
        Ask::Order(items) | Ask::Schedule { operations: items, .. } => {
            ("Operations, one on each line", items.clone())
        }
        Ask::Prints(items) => ("Lines to offer, one on each line", items.clone()),
        Ask::Possible(items) => {
            ("Outputs to offer, each on one line", items.iter().map(|item| item.replace('\n', " ")).collect())
        }
        Ask::Overlaps(pairs) => (
            "Pairs, one on each line, as A | B",
            pairs.iter().map(|(a, b)| format!("{a}{PAIR}{b}")).collect(),
        ),
        Ask::Choice { choices, right } => {
            let line = |(index, choice)| format!("{}{choice}", if index == *right { RIGHT } else { "" });
            (
                "Choices, one on each line, with * before the right one",
                choices.iter().enumerate().map(line).collect(),
            )
        }
        Ask::Time | Ask::OutputCount | Ask::OrderCount | Ask::Outcome => return None,
    })
}

fn set_list(ask: &mut Ask, text: &str) {
    let lines = || text.lines().map(str::trim).filter(|line| !line.is_empty());
    match ask {
        Ask::Order(items)
        | Ask::Schedule { operations: items, .. }
        | Ask::Prints(items)
        | Ask::Possible(items) => {
            *items = lines().map(String::from).collect();
        }
        Ask::Overlaps(pairs) => {
            let halves = lines().map(|line| line.split_once(PAIR.trim()).unwrap_or((line, "")));
            *pairs = halves.map(|(a, b)| (a.trim().into(), b.trim().into())).collect();
        }
        Ask::Choice { choices, right } => {
            *choices = lines().map(|line| line.trim_start_matches(RIGHT).trim().into()).collect();
            *right = lines().position(|line| line.starts_with(RIGHT)).unwrap_or(choices.len());
        }
        Ask::Time | Ask::OutputCount | Ask::OrderCount | Ask::Outcome => {}
    }
}
