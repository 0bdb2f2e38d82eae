//! <https://playwright.dev/docs/test-snapshots>

use super::{Options, Subject, Tolerance, capture};
use crate::prelude::*;

/// Before the second picture and each later one. The last goes on.
const PAUSES_MS: [f64; 4] = [100.0, 250.0, 500.0, 1000.0];

pub struct Expectation<'a> {
    pub subject: Subject,
    pub options: Options,
    /// `None` asks for a new one.
    pub baseline: Option<&'a [u8]>,
    pub tolerance: Tolerance,
    pub is_negated: bool,
}

/// The pictures of the last comparison that has failed.
#[derive(Default)]
pub struct Evidence {
    pub actual: Option<Vec<u8>>,
    /// The one before, if the page was still changing.
    pub previous: Option<Vec<u8>>,
    pub difference: Option<Vec<u8>>,
}

impl Expectation<'_> {
    async fn take(&self, progress: &Progress) -> Result<Vec<u8>> {
        progress.clear_the_way().await?;
        crate::let_page_finish().await;
        capture(progress, &self.subject, &self.options).await
    }

    /// `None` if the pictures are the same, and otherwise how they differ.
    fn compare(&self, wanted: &[u8], actual: &[u8], evidence: &mut Evidence) -> Result<Option<String>> {
        let Some(difference) = self.tolerance.compare(wanted, actual)? else { return Ok(None) };
        *evidence = Evidence { actual: Some(actual.into()), previous: None, difference: Some(difference.picture) };
        Ok(Some(difference.message))
    }

    /// Takes pictures until two in a row are the same.
    async fn steady(&self, progress: &Progress, mut previous: Vec<u8>, evidence: &mut Evidence) -> Result<Vec<u8>> {
        let mut pauses = PAUSES_MS.into_iter();
        loop {
            let pause = pauses.next().unwrap_or(PAUSES_MS[PAUSES_MS.len() - 1]);
            progress.log(format!("waiting {pause}ms before taking screenshot"));
            progress.sleep(pause).await?;
            let actual = self.take(progress).await?;
            let difference = self.compare(&previous, &actual, evidence)?;
            if difference.is_some() == self.is_negated {
                progress.log("captured a stable screenshot");
                return Ok(actual);
            }
            if let Some(message) = difference {
                progress.log(message);
                evidence.previous = Some(previous);
            }
            previous = actual;
        }
    }

    /// Gives the picture if there was no baseline.
    pub async fn wait(&self, progress: &Progress, evidence: &mut Evidence) -> Result<Option<Vec<u8>>> {
        let Some(baseline) = self.baseline else {
            if self.is_negated {
                return Err("\"not\" matcher requires expected result".into());
            }
            progress.log("  generating new stable screenshot expectation");
            return self.steady(progress, self.take(progress).await?, evidence).await.map(Some);
        };
        progress.log("  verifying given screenshot expectation");
        let first = self.take(progress).await?;
        let mut difference = self.compare(baseline, &first, evidence)?;
        if difference.is_some() != self.is_negated {
            difference.iter().for_each(|message| progress.log(message));
            let steady = self.steady(progress, first.clone(), evidence).await?;
            if steady != first || evidence.previous.is_some() {
                difference = self.compare(baseline, &steady, evidence)?;
            }
        }
        if difference.is_some() != self.is_negated {
            return Err(difference.unwrap_or("The screenshot is the same as the expected one".into()).into());
        }
        progress.log("screenshot matched expectation");
        Ok(None)
    }
}
