//! What an operation has tried, in the form of Playwright's call log.

/// Past this many different attempts, those in the middle are left out.
const MAX_ATTEMPTS: usize = 40;

#[derive(Default)]
pub(crate) struct CallLog {
    /// Each with the number of times that it came in a row.
    attempts: Vec<(Vec<String>, u32)>,
    current: Vec<String>,
}

impl CallLog {
    pub fn add(&mut self, line: String) {
        self.current.push(line);
    }

    pub fn end_attempt(&mut self) {
        let lines = std::mem::take(&mut self.current);
        match self.attempts.last_mut() {
            _ if lines.is_empty() => {}
            Some((last, count)) if *last == lines => *count += 1,
            // The first attempt also says what the operation is.
            Some((last, 1)) if last.ends_with(&lines) => {
                last.truncate(last.len() - lines.len());
                self.attempts.push((lines, 2));
            }
            _ => self.attempts.push((lines, 1)),
        }
        if self.attempts.len() > MAX_ATTEMPTS {
            self.attempts.remove(MAX_ATTEMPTS / 2);
        }
    }

    pub fn lines(&self) -> Vec<String> {
        let attempts = self.attempts.iter().map(|(lines, count)| (lines, *count)).chain([(&self.current, 1)]);
        let numbered = attempts.flat_map(|(lines, count)| lines.iter().enumerate().map(move |line| (line, count)));
        numbered
            .map(|((index, line), count)| {
                let (indent, text) = line.split_at(line.len() - line.trim_start().len());
                match (count, index) {
                    (1, _) => format!("  {indent}- {text}"),
                    (_, 0) => format!("  {indent}{count} × {text}"),
                    _ => format!("  {indent}{} - {text}", " ".repeat(count.to_string().len())),
                }
            })
            .collect()
    }
}
