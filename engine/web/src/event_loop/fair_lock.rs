//! A lock that futures on any thread get in the order in which they asked for it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::task::{Poll, Waker};

/// Locks a mutex even if a task panicked while it held it, since other tasks go on after a panic.
pub fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Has one exclusive holder, or any number of shared ones. Each claim carries a `T`.
#[derive(Clone, Default)]
pub struct FairLock<T = ()>(Arc<Mutex<Claims<T>>>);

#[derive(Default)]
struct Claims<T> {
    held: BTreeMap<u64, Claim<T>>,
    waiting: BTreeMap<u64, Claim<T>>,
    serial: u64,
}

struct Claim<T> {
    is_exclusive: bool,
    label: T,
    waker: Option<Waker>,
}

/// A place in the queue, and in its turn the lock itself. Dropping it gives up either.
pub struct Ticket<T = ()> {
    claims: Arc<Mutex<Claims<T>>>,
    serial: u64,
}

impl<T> Claims<T> {
    fn grant(&mut self) {
        while let Some(next) = self.waiting.first_entry()
            && self.held.values().next().is_none_or(|holder| !holder.is_exclusive && !next.get().is_exclusive)
        {
            let (serial, mut claim) = next.remove_entry();
            claim.waker.take().into_iter().for_each(Waker::wake);
            self.held.insert(serial, claim);
        }
    }
}

impl<T: Clone> FairLock<T> {
    pub fn request(&self, is_exclusive: bool, label: T) -> Ticket<T> {
        let mut claims = locked(&self.0);
        claims.serial += 1;
        let serial = claims.serial;
        claims.waiting.insert(serial, Claim { is_exclusive, label, waker: None });
        claims.grant();
        Ticket { claims: self.0.clone(), serial }
    }

    /// Takes the lock from its holders, ahead of the queue.
    pub fn steal(&self, label: T) -> Ticket<T> {
        let mut claims = locked(&self.0);
        claims.serial += 1;
        let serial = claims.serial;
        let thief = BTreeMap::from([(serial, Claim { is_exclusive: true, label, waker: None })]);
        std::mem::replace(&mut claims.held, thief).into_values().filter_map(|claim| claim.waker).for_each(Waker::wake);
        Ticket { claims: self.0.clone(), serial }
    }

    /// The labels of the holders, and of those who wait.
    pub fn labels(&self) -> [Vec<T>; 2] {
        let claims = locked(&self.0);
        [&claims.held, &claims.waiting].map(|claims| claims.values().map(|claim| claim.label.clone()).collect())
    }
}

impl<T> Ticket<T> {
    pub fn is_waiting(&self) -> bool {
        locked(&self.claims).waiting.contains_key(&self.serial)
    }

    pub async fn granted(&self) {
        self.leaves(|claims| &mut claims.waiting).await;
    }

    /// For a ticket that has been granted.
    pub async fn stolen(&self) {
        self.leaves(|claims| &mut claims.held).await;
    }

    async fn leaves(&self, list: fn(&mut Claims<T>) -> &mut BTreeMap<u64, Claim<T>>) {
        std::future::poll_fn(|context| match list(&mut locked(&self.claims)).get_mut(&self.serial) {
            Some(claim) => {
                claim.waker = Some(context.waker().clone());
                Poll::Pending
            }
            None => Poll::Ready(()),
        })
        .await;
    }
}

impl<T> Drop for Ticket<T> {
    fn drop(&mut self) {
        let mut claims = locked(&self.claims);
        claims.held.remove(&self.serial);
        claims.waiting.remove(&self.serial);
        claims.grant();
    }
}
