//! The processes below the supervisor: how they ended, and how to end them.

use std::cell::RefCell;
use std::io::{self, PipeReader, PipeWriter};
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustix::process::{self, Pid, Signal, WaitOptions};
use tine_template::Exit;
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::Notify;

/// For the exits that nobody asks about, such as those of spares. Later their ids may be in use again.
const EXIT_MEMORY: Duration = Duration::from_secs(5);

/// A template that hangs reports nothing.
const EXIT_REPORT_LIMIT: Duration = Duration::from_secs(2);

pub struct Processes {
    /// When the writing end closes, even by a `kill -9` of the supervisor, the kernel kills every group.
    pub lifeline: PipeReader,
    _hold: PipeWriter,
    /// One for each root template that there has been, while it has members.
    groups: RefCell<Vec<Pid>>,
    exits: RefCell<Vec<(Exit, Instant)>>,
    has_new_exit: Notify,
}

impl Processes {
    pub fn start() -> io::Result<Rc<Processes>> {
        // A fork whose template has ended becomes our child.
        process::set_child_subreaper(Some(process::getpid()))?;
        let ((lifeline, _hold), mut child_exits) = (io::pipe()?, signal(SignalKind::child())?);
        let (groups, exits) = Default::default();
        let processes = Rc::new(Processes { lifeline, _hold, groups, exits, has_new_exit: Notify::new() });
        let own = processes.clone();
        tokio::task::spawn_local(async move {
            while child_exits.recv().await.is_some() {
                std::iter::from_fn(tine_template::reap).for_each(|exit| own.note(exit));
            }
        });
        Ok(processes)
    }

    pub fn add_group(&self, leader: i32) {
        let mut groups = self.groups.borrow_mut();
        groups.retain(|&group| process::test_kill_process_group(group).is_ok());
        groups.extend(Pid::from_raw(leader));
    }

    pub fn note(&self, exit: Exit) {
        self.forget_old_exits();
        self.exits.borrow_mut().push((exit, Instant::now()));
        self.has_new_exit.notify_waiters();
    }

    fn forget_old_exits(&self) {
        self.exits.borrow_mut().retain(|(_, time)| time.elapsed() < EXIT_MEMORY);
    }

    pub async fn wait_for(&self, pid: i32) -> Exit {
        self.forget_old_exits();
        loop {
            let found = self.exits.borrow_mut().extract_if(.., |(exit, _)| exit.pid == pid).next();
            match found {
                Some((exit, _)) => return exit,
                None => self.has_new_exit.notified().await,
            }
        }
    }

    /// For a process whose sockets have closed.
    pub async fn exit_of(&self, pid: i32) -> Option<Exit> {
        tokio::time::timeout(EXIT_REPORT_LIMIT, self.wait_for(pid)).await.ok()
    }

    /// A process reports its own id, and may have run a page's code before, so only members of our groups count.
    pub fn kill(&self, pid: i32) {
        let is_ours = |&pid: &Pid| process::getpgid(Some(pid)).is_ok_and(|group| self.groups.borrow().contains(&group));
        if let Some(pid) = Pid::from_raw(pid.max(0)).filter(is_ours) {
            let _ = process::kill_process(pid, Signal::KILL);
        }
    }

    /// Returns when no template, spare or fork is left.
    pub fn end_all(&self) {
        for group in self.groups.take() {
            if process::kill_process_group(group, Signal::KILL).is_ok() {
                while process::waitpgid(group, WaitOptions::empty()).is_ok() {}
            }
        }
    }
}

/// The memory of a process that no file backs. A fork's includes what it shares with its template.
pub fn memory_of(pid: i32) -> u64 {
    let text = std::fs::read_to_string(format!("/proc/{pid}/statm")).unwrap_or_default();
    let pages = |index| text.split(' ').nth(index).and_then(|count| count.parse::<u64>().ok()).unwrap_or(0);
    pages(1).saturating_sub(pages(2)) * rustix::param::page_size() as u64
}

pub fn describe(exit: Option<Exit>) -> String {
    exit.map_or("ended".into(), |exit| exit.ending.to_string())
}
