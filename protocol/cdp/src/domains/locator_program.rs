//! Tine's own domain, which runs a whole scenario in the browser. `docs/steps.md` describes it.

use tine_driver::steps::{self, DEFAULT_TIMEOUT_MS, Report, Step};

use crate::prelude::*;

commands! { "LP.run" => run }

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Run {
    steps: Vec<Json>,
    timeout: Option<f64>,
}

async fn run(session: Rc<Session>, params: Run) -> Result<Report> {
    let parse = |(step, number): (Json, usize)| {
        serde_json::from_value(step).map_err(|error| Error::invalid_params(format!("step {number}: {error}")))
    };
    let steps: Vec<Step> = params.steps.into_iter().zip(1..).map(parse).collect::<Result<_>>()?;
    let report = steps::run(&session.page()?, &steps, params.timeout.unwrap_or(DEFAULT_TIMEOUT_MS), drop).await;
    match &report.failure {
        Some(failure) => Err(Error { data: Some(json!(report)), ..Error::new(&failure.message) }),
        None => Ok(report),
    }
}
