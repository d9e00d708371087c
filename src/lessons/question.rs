//! Predict, then reveal. The engine works the answer out when the student first asks for it.

use super::{
    controls::{Verdict, prose, verdict},
    examiner::Examiner,
    lesson::Study,
};
use leptos::{ev, prelude::*};
use streamlanes_lessons::{Form, Key, Question, Reply, Work};

pub fn question(study: Study, question: &Question) -> AnyView {
    let state = study.lessons.documents.state;
    let form = StoredValue::new(question.form(study.lesson.read_value().time_unit()));
    let number = RwSignal::new(String::new());
    let picks = RwSignal::new(Vec::new());
    let reply = Memo::new(move |_| reply_of(&form.read_value(), &number.read(), picks.get()));
    let outcome = RwSignal::new(None);
    let key = StoredValue::new(None::<Key>);
    let examiner = Examiner::new();
    Effect::new(move || {
        study.work.set(reply.get().map(Work::Reply));
        outcome.set(None);
    });
    let end = move |is_solved| {
        study.end(is_solved);
        study.lessons.is_unanswered.set(false);
        state.concealed.set(false);
    };
    // With no reply, the student gives up.
    let conclude = move |key: &Key, reply: Option<Reply>| {
        let form = form.get_value();
        let verdict = match reply.map(|reply| key.judge(&form, &reply)) {
            Some(Err(why)) => return outcome.set(Some(Verdict::Wrong(why.to_string()))),
            Some(Ok(())) if matches!(form, Form::Pick { .. }) => Verdict::Right("Right.".into()),
            Some(Ok(())) => {
                Verdict::Right(format!("Right: {}.", answer_in_words(key, &form, picks.get_untracked())))
            }
            None => told(key, &form),
        };
        end(matches!(verdict, Verdict::Right(_)) && !study.is_over.get_untracked());
        outcome.set(Some(verdict));
    };
    let ask = move |reply: Option<Reply>| {
        if let Some(key) = key.get_value() {
            return conclude(&key, reply);
        }
        outcome.set(Some(Verdict::Working));
        examiner.key(&study.lesson.get_value(), move |found| match found {
            Ok(found) => {
                conclude(&found, reply);
                key.set_value(Some(found));
            }
            Err(reason) => {
                outcome.set(Some(Verdict::Wrong(format!("This question cannot be marked. {reason}"))));
                end(false);
            }
        });
    };
    let submit = move |event: ev::SubmitEvent| {
        event.prevent_default();
        if let Some(reply) = reply.get_untracked() {
            ask(Some(reply));
        }
    };
    let is_changed =
        move || !study.is_over.get() && **state.document.read() != study.lesson.read_value().document;
    view! {
        <form class="lesson-box task" aria-label="Question" on:submit=submit>
            <h3>{if study.lesson.read_value().is_challenge() { "Challenge" } else { "Predict" }}</h3>
            {prose(&question.prompt)}
            {inputs(form.get_value(), number, picks)}
            <p class="hint" hidden=move || !is_changed()>"You have changed it. The question is about it as it was given."</p>
            <div class="buttons">
                <button class="primary" disabled=move || reply.read().is_none()>"Check"</button>
                <button type="button" class="quiet" hidden=study.is_over on:click=move |_| ask(None)>"Show the answer"</button>
            </div>
            {verdict(outcome)}
        </form>
    }
    .into_any()
}

pub fn told(key: &Key, form: &Form) -> Verdict {
    Verdict::Told(format!("The answer: {}.", answer_in_words(key, form, Vec::new())))
}

/// Several orders may be right, so a student's own right one is the one to repeat.
fn answer_in_words(key: &Key, form: &Form, picks: Vec<usize>) -> String {
    let is_own_order = matches!(form, Form::Order { .. }) && !picks.is_empty();
    let reply = if is_own_order { Some(Reply::Order(picks)) } else { key.solution() };
    reply.map_or("no order does it".into(), |reply| form.describe(&reply).trim_end_matches('.').into())
}

/// `None` until the form is filled in.
fn reply_of(form: &Form, number: &str, picks: Vec<usize>) -> Option<Reply> {
    match form {
        Form::Number { .. } => {
            number.trim().parse().ok().filter(|value: &f64| value.is_finite()).map(Reply::Number)
        }
        Form::Pick { several, .. } => (*several || !picks.is_empty()).then_some(Reply::Picked(picks)),
        Form::Order { items } => (picks.len() == items.len()).then_some(Reply::Order(picks)),
    }
}

fn inputs(form: Form, number: RwSignal<String>, picks: RwSignal<Vec<usize>>) -> AnyView {
    let (items, hint, is_ordered, several) = match form {
        Form::Number { unit } => {
            let on_input = move |event: web_sys::Event| number.set(event_target_value(&event));
            return view! { <p class="amount"><input type="number" step="any" min="0" aria-label="Your answer" on:input=on_input />{unit}</p> }.into_any();
        }
        Form::Pick { choices, several: true } => {
            (choices, "Pick all that apply, which may be none.", false, true)
        }
        Form::Pick { choices, several: false } => (choices, "Pick one.", false, false),
        Form::Order { items } => (items, "Pick them in order. Pick one again to take it out.", true, true),
    };
    let option = |(index, text): (usize, String)| {
        let place = move || picks.read().iter().position(|pick| *pick == index);
        let toggle = move |_| {
            let place = place();
            picks.update(|picks| match place {
                Some(place) => _ = picks.remove(place),
                None if several => picks.push(index),
                None => *picks = vec![index],
            });
        };
        let mark = move || place().map(|place| if is_ordered { (place + 1).to_string() } else { "✓".into() });
        view! {
            <button type="button" class="option" aria-pressed=move || place().is_some().to_string() on:click=toggle>
                <span class="number" aria-hidden=(!is_ordered).to_string()>{mark}</span>
                <span>{text}</span>
            </button>
        }
    };
    view! { <div class="options" class:several=several role="group" aria-label=hint><p class="hint">{hint}</p>{items.into_iter().enumerate().map(option).collect_view()}</div> }.into_any()
}
