//! <https://playwright.dev/docs/api/class-apirequestcontext>

use crate::prelude::*;

methods!(["APIRequestContext"] { "dispose" => async |call: &Call, _: NoParams| Ok(call.guid.dispose()) });
