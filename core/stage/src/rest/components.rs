//! Rows of buttons and the fields of forms, checked as Discord checks them.

use std::collections::HashSet;

use serde_json::Value;

use super::form::{self, Checked};
use super::refusal::Refusal;
use crate::{Button, Field, Form};

const FIELD: &str = "components";
/// Of rows in a message, buttons in a row, and fields in a form.
const GROUP_LIMIT: usize = 5;
const ID_LIMIT: usize = 100;
const BUTTON_LABEL_LIMIT: usize = 80;
const URL_LIMIT: usize = 512;
const FORM_LABEL_LIMIT: usize = 45;
const INPUT_LIMIT: usize = 4000;

const ROW: u64 = 1;
const BUTTON: u64 = 2;
const TEXT_INPUT: u64 = 4;
const LABEL: u64 = 18;
const LINK_STYLE: u64 = 5;

pub fn buttons(body: &Value) -> Checked<Vec<Button>> {
    let mut buttons = Vec::new();
    for (row, fields) in form::list(FIELD, &body[FIELD], GROUP_LIMIT)?.iter().enumerate() {
        for fields in some(&of_type(fields, ROW)?[FIELD], GROUP_LIMIT)? {
            buttons.push(button(of_type(fields, BUTTON)?, row)?);
        }
    }
    distinct(buttons.iter().map(|button| &button.id).filter(|id| !id.is_empty())).map(|()| buttons)
}

pub fn form(data: &Value, message: u64, person: u64) -> Checked<Form> {
    let fields = some(&data[FIELD], GROUP_LIMIT)?.iter().map(field).collect::<Checked<Vec<_>>>()?;
    distinct(fields.iter().map(|field| &field.id))?;
    let (id, title) = (required(&data["custom_id"], ID_LIMIT)?, required(&data["title"], FORM_LABEL_LIMIT)?);
    Ok(Form { title, fields, id, message, person })
}

fn button(fields: &Value, row: usize) -> Checked<Button> {
    let style = number(&fields["style"], 1..=LINK_STYLE)?;
    let (needed, limit, barred) =
        if style == LINK_STYLE { ("url", URL_LIMIT, "custom_id") } else { ("custom_id", ID_LIMIT, "url") };
    let target = required(&fields[needed], limit)?;
    Refusal::invalid(FIELD, "BUTTON_COMPONENT_CUSTOM_ID_URL_MUTUALLY_EXCLUSIVE", "Give a custom id or a URL.")
        .unless(fields[barred].is_null())?;
    let label = match &fields["label"] {
        Value::Null => required(&fields["emoji"]["name"], BUTTON_LABEL_LIMIT)?,
        label => required(label, BUTTON_LABEL_LIMIT)?,
    };
    let (id, url) = if style == LINK_STYLE { (String::new(), Some(target)) } else { (target, None) };
    Ok(Button { id, label, style: style as u8, disabled: fields["disabled"] == true, row, url })
}

fn field(outer: &Value) -> Checked<Field> {
    let in_row = outer["type"] == ROW;
    let (input, label) = match in_row {
        true => some(&outer[FIELD], 1).map(|_| (&outer[FIELD][0], &outer[FIELD][0]["label"]))?,
        false => (&of_type(outer, LABEL)?["component"], &outer["label"]),
    };
    number(&of_type(input, TEXT_INPUT)?["style"], 1..=2)?;
    let bound = |name: &str, least, absent| match &input[name] {
        Value::Null => Ok(absent),
        given => number(given, least..=INPUT_LIMIT as u64).map(|it| it as usize),
    };
    Ok(Field {
        label: required(label, FORM_LABEL_LIMIT)?,
        id: required(&input["custom_id"], ID_LIMIT)?,
        length: bound("min_length", 0, 0)?..=bound("max_length", 1, INPUT_LIMIT)?,
        required: input["required"] != false,
        in_row,
    })
}

fn of_type(component: &Value, wanted: u64) -> Checked<&Value> {
    Refusal::invalid(FIELD, "UNION_TYPE_CHOICES", &format!("The stage takes only a component of type {wanted} here."))
        .unless(component["type"] == wanted)
        .map(|()| component)
}

fn some(list: &Value, limit: usize) -> Checked<&[Value]> {
    let items = form::list(FIELD, list, limit)?;
    missing().unless(!items.is_empty()).map(|()| items)
}

fn required(value: &Value, limit: usize) -> Checked<String> {
    let text = form::text(FIELD, value, limit)?;
    missing().unless(!text.is_empty()).map(|()| text.to_owned())
}

fn number(value: &Value, range: std::ops::RangeInclusive<u64>) -> Checked<u64> {
    let refusal = || Refusal::invalid(FIELD, "NUMBER_TYPE_RANGE", &format!("Must be in {range:?}."));
    value.as_u64().filter(|number| range.contains(number)).ok_or_else(refusal)
}

fn missing() -> Refusal {
    Refusal::invalid(FIELD, "BASE_TYPE_REQUIRED", "This field is required")
}

fn distinct<'a>(mut ids: impl Iterator<Item = &'a String>) -> Checked<()> {
    let mut seen = HashSet::new();
    Refusal::invalid(FIELD, "COMPONENT_CUSTOM_ID_DUPLICATED", "Component custom id cannot be duplicated")
        .unless(ids.all(|id| seen.insert(id)))
}
