//! The form for several steps: each field sets all of them that have it.

use super::{Change, Control, Field, Form, kernel, region, step};
use streamlanes_scenario::{Action, Scenario, Step, StepId, counted};

const MIXED: &str = "Mixed";

pub fn form(scenario: &Scenario, ids: &[StepId], ideal_units: bool) -> Form {
    let mut alike: Vec<Vec<Field>> = Vec::new();
    for step in scenario.all_steps().filter(|step| ids.contains(&step.id)) {
        for field in shared_fields(scenario, step, ideal_units) {
            match alike.iter_mut().find(|fields| fields[0].key == field.key) {
                Some(fields) => fields.push(field),
                None => alike.push(vec![field]),
            }
        }
    }
    // With the ids, so that what was typed for one selection is not offered to the next.
    let mut form = Form::new(counted(ids.len() as u32, "step"), format!("{ids:?}"));
    form.note("A field sets all of them that have it. Drag any of them to move them all.");
    alike.into_iter().for_each(|fields| merge(&mut form, fields));
    step::group_commands(&mut form);
    form
}

/// Those of a step's fields that mean the same for other steps.
fn shared_fields(scenario: &Scenario, step: &Step, ideal_units: bool) -> Vec<Field> {
    let mut form = Form::new("", String::new());
    step::length_field(&mut form, scenario, step, ideal_units);
    match &step.action {
        Action::Copy { .. } | Action::Memset { .. } | Action::Prefetch { .. } => {
            region::size_fields(&mut form, scenario, step)
        }
        Action::Kernel(kernel) => form.work(|form| kernel::shape_fields(form, step.id, kernel)),
        _ => {}
    }
    step::lane_field(&mut form, scenario, step);
    form.fields.retain(|field| matches!(field.change, Change::Edit(_)));
    form.fields
}

/// A field's value as the user reads it.
fn shown(field: &Field) -> &str {
    match &field.control {
        Control::Choice(options) => {
            field.value.parse().ok().and_then(|at: usize| options.get(at)).map_or("", |it| it)
        }
        _ => &field.value,
    }
}

/// What to give a field for it to show `text`. `None` if that is not among its options.
fn entry_for(field: &Field, text: &str) -> Option<String> {
    match &field.control {
        Control::Choice(options) => options.iter().position(|option| option == text).map(|at| at.to_string()),
        _ => Some(text.into()),
    }
}

fn merge(form: &mut Form, fields: Vec<Field>) {
    let first = fields[0].clone();
    let agree = fields.iter().all(|field| shown(field) == shown(&first));
    let mut merged = first.clone();
    if let Control::Choice(options) = &mut merged.control {
        options.retain(|option| fields.iter().all(|field| entry_for(field, option).is_some()));
        options.splice(..0, (!agree).then(|| MIXED.into()));
    }
    let value = entry_for(&merged, if agree { shown(&first) } else { "" }).unwrap_or_else(|| "0".into());
    let control = merged.control.clone();
    let change = move |scenario: &mut Scenario, entry: &str| {
        let entered = Field { value: entry.into(), ..merged.clone() };
        fields.iter().try_for_each(|field| match (&field.change, entry_for(field, shown(&entered))) {
            (Change::Edit(change), Some(entry)) => change(scenario, &entry),
            _ => Ok(()),
        })
    };
    let field = form.edit(&first.label, value, control, change).placeholder(MIXED);
    field.is_half = first.is_half;
    field.is_work = first.is_work;
}
