//! `PUT` and `DELETE` of `/profiles/NAME`.

use http::StatusCode;
use serde_json::{Value as Json, json};
use tine_template::recipe::{self, Key, Mistake, Profile};

use crate::config::{children, sole_string};
use crate::http::Reply;
use crate::templates::{NameError, Templates};

impl From<NameError> for Reply {
    fn from(error: NameError) -> Reply {
        let status = match error {
            NameError::Unknown(..) => StatusCode::NOT_FOUND,
            NameError::Full(_) => StatusCode::SERVICE_UNAVAILABLE,
            NameError::Taken(_) | NameError::Configured(_) | NameError::IsBase(_) => StatusCode::CONFLICT,
        };
        Reply::text(status, error)
    }
}

/// A mock's `json` and a script's `arg` are data, whatever they look like.
fn refuse_variables(value: &mut Json) -> Result<(), Mistake> {
    if sole_string(value, "env").is_some() {
        return Err(Mistake::new("`env` works only in the daemon's config file. Send the value itself"));
    }
    let is_data = |key: &Key| matches!(key, Key::Name(name) if name == "json" || name == "arg");
    let mut others = children(value).into_iter().filter(|(key, _)| !is_data(key));
    others.try_for_each(|(key, child)| refuse_variables(child).map_err(|mistake| mistake.at(key)))
}

fn parse(name: &str, body: &[u8]) -> Result<Profile, Mistake> {
    recipe::check_name(name)?;
    let mut fields = serde_json::from_slice(body).map_err(|error| Mistake::new(format!("it is not JSON: {error}")))?;
    refuse_variables(&mut fields)?;
    Ok(Profile { name: name.into(), recipe: recipe::read(&fields)? })
}

/// Answers once the profile has booted.
pub async fn define(templates: &Templates, name: &str, body: &[u8]) -> Result<Reply, Reply> {
    let mistaken = |mistake| Reply::text(StatusCode::BAD_REQUEST, format!("profile {name:?} has a mistake: {mistake}"));
    let slot = templates.define(parse(name, body).map_err(mistaken)?)?;
    if let Err(failure) = slot.prepare().await {
        // The name is free again for the mended recipe.
        let _unless_it_is_a_base = templates.remove(&slot);
        return Err(Reply::json(StatusCode::UNPROCESSABLE_ENTITY, &json!(failure)));
    }
    Ok(Reply::json(StatusCode::OK, &json!(slot.status())))
}

pub fn remove(templates: &Templates, name: &str) -> Result<Reply, Reply> {
    templates.remove(&templates.named(name)?)?;
    Ok(Reply::text(StatusCode::OK, "removed"))
}
