//! <https://drafts.csswg.org/css-view-transitions-1/>
//!
//! No pictures are taken and nothing is animated, so a transition ends in the frame after it is ready.

use crate::html::rendering::{RenderingStep, Stage, request_frame};
use crate::html::script;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    PendingCapture,
    Updating,
    Animating,
    Done,
}

#[derive(Native)]
struct ViewTransition {
    window: Gc<Window>,
    phase: Cell<Phase>,
    update: RefCell<Option<Callback>>,
    updated: Held<Promise>,
    ready: Held<Promise>,
    finished: Held<Promise>,
}

#[derive(Native, Default)]
#[native(hidden)]
struct LatestTransition(RefCell<Option<Gc<ViewTransition>>>);

#[derive(Dictionary)]
struct StartViewTransitionOptions {
    update: Nullable<Callback>,
}

impl ViewTransition {
    /// <https://drafts.csswg.org/css-view-transitions-1/#call-the-update-callback>
    fn schedule_update(this: Gc<ViewTransition>) {
        this.window.clone().queue_task(move || {
            let realm = this.updated.get().realm();
            script::run(realm, || {
                let call = |update: Callback| update.get().call(realm, Value::UNDEFINED, &[]);
                let outcome = this.update.take().map_or(Ok(Value::UNDEFINED), call);
                Promise::settled(realm, outcome).then(move |outcome| this.finish_update(outcome.map(drop)));
                Ok(Value::UNDEFINED)
            });
        });
    }

    fn finish_update(&self, outcome: Result<()>) {
        self.updated.get().settle(outcome.clone());
        match outcome {
            _ if self.phase.get() == Phase::Done => {}
            Ok(()) => {
                self.phase.set(Phase::Animating);
                self.ready.get().resolve(());
                request_frame();
            }
            Err(error) => {
                self.ready.get().mark_handled();
                self.end(&error);
            }
        }
    }

    /// `reason` rejects `ready`, if that is still pending.
    fn end(&self, reason: &Throw) {
        self.phase.set(Phase::Done);
        self.ready.get().reject(reason);
        self.finished.get().resolve(self.updated.get());
    }
}

#[interface]
impl ViewTransition {
    fn skip_transition(this: Gc<Self>) {
        if this.phase.get() == Phase::PendingCapture {
            ViewTransition::schedule_update(this.clone());
        }
        this.end(&Throw::dom("AbortError", "Transition was skipped"));
    }
}

getters!(ViewTransition, |transition| {
    updateCallbackDone: transition.updated.get(),
    ready: transition.ready.get(),
    finished: transition.finished.get(),
});

submit!(RenderingStep {
    stage: Stage::ViewTransitions,
    run: |window| {
        let Some(transition) = window.document().active_view_transition() else { return };
        match transition.phase.get() {
            Phase::PendingCapture => {
                transition.phase.set(Phase::Updating);
                ViewTransition::schedule_update(transition);
            }
            Phase::Animating => ViewTransition::skip_transition(transition),
            Phase::Updating | Phase::Done => {}
        }
    },
});

#[interface]
impl Document {
    fn start_view_transition(
        &self,
        realm: Realm,
        update: Option<Either<Callback, StartViewTransitionOptions>>,
    ) -> Option<Gc<ViewTransition>> {
        let update = RefCell::new(update.and_then(|update| match update {
            Either::Left(callback) => Some(callback),
            Either::Right(options) => options.update.0,
        }));
        let ([updated, ready, finished], window) =
            ([(); 3].map(|()| Held::new(Promise::new(realm))), self.default_window()?);
        let transition =
            Gc::new(ViewTransition { window, phase: Phase::PendingCapture.into(), update, updated, ready, finished });
        self.active_view_transition().into_iter().for_each(ViewTransition::skip_transition);
        self.attached("view transition", LatestTransition::default).0.replace(Some(transition.clone()));
        request_frame();
        Some(transition)
    }

    #[get]
    fn active_view_transition(&self) -> Option<Gc<ViewTransition>> {
        let latest = self.attachment::<LatestTransition>("view transition")?;
        latest.0.borrow().clone().filter(|transition| transition.phase.get() != Phase::Done)
    }
}
