//! Frames, their lifecycle, and dialogs.

use tine_web::browser::{Dialog, DialogKind, Milestone};
use tine_web::event_loop::clock;
use url::{Position, Url};

use crate::domains::emulation::Enabled;
use crate::prelude::*;

commands! {
    "Page.enable" => enable,
    "Page.disable" => disable,
    "Page.setLifecycleEventsEnabled" => set_lifecycle_events_enabled,
    "Page.getFrameTree" => async |session: Rc<Session>, _: NoParams| Ok(json!({ "frameTree": frame_tree(&*session.frame(None)?) })),
    "Page.handleJavaScriptDialog" => handle_dialog,
}

submit!(Listener(follow));

#[derive(Default)]
struct State {
    is_enabled: Cell<bool>,
    reports_lifecycle: Cell<bool>,
}

async fn enable(session: Rc<Session>, _: NoParams) -> Result<Done> {
    let dialog = session.page()?.dialog();
    if !session.state.get::<State>().is_enabled.replace(true) {
        dialog.iter().for_each(|dialog| report_dialog(&session, dialog));
    }
    Ok(Done {})
}

async fn disable(session: Rc<Session>, _: NoParams) -> Result<Done> {
    session.state.get::<State>().is_enabled.set(false);
    Ok(Done {})
}

/// Replays what the frames have reached so far, since the page may have been booted long ago.
async fn set_lifecycle_events_enabled(session: Rc<Session>, params: Enabled) -> Result<Done> {
    session.state.get::<State>().reports_lifecycle.set(params.enabled);
    for frame in session.page()?.frames() {
        let milestones = [Milestone::Committed, Milestone::DomContentLoaded, Milestone::Load];
        let reached = milestones.into_iter().filter(|&milestone| milestone <= frame.loading.milestone.get());
        reached.for_each(|milestone| report_lifecycle(&session, &frame, milestone));
    }
    Ok(Done {})
}

fn describe(frame: &Frame) -> Json {
    let (window, document) = (frame.window(), frame.document());
    let url = document.current_url();
    let mut description = json!({
        "id": format_id(frame.id),
        "loaderId": format_id(frame.loading.loader.get()),
        "name": tine_driver::read::frame_name(frame),
        // By this, clients know to wait for a popup's first navigation.
        "url": if frame.loading.is_placeholder.get() { ":" } else { &url[..Position::AfterQuery] },
        "domainAndRegistry": "",
        "securityOrigin": window.origin.ascii_serialization(),
        "mimeType": tine_web::dom::tree::dom().document(document.id).content_type,
        "secureContextType": if window.is_secure_context() { "Secure" } else { "InsecureScheme" },
        "crossOriginIsolatedContextType": if window.cross_origin_isolated() { "Isolated" } else { "NotIsolated" },
        "gatedAPIFeatures": [],
    });
    let optional = [
        ("parentId", frame.parent().map(|parent| format_id(parent.id))),
        ("urlFragment", url.fragment().map(|fragment| format!("#{fragment}"))),
        ("unreachableUrl", frame.loading.unreachable.borrow().as_ref().map(Url::to_string)),
    ];
    optional
        .into_iter()
        .filter_map(|(key, value)| Some((key, value?)))
        .for_each(|(key, value)| description[key] = value.into());
    description
}

fn frame_tree(frame: &Frame) -> Json {
    let children: Vec<Json> = frame.children().iter().map(|child| frame_tree(child)).collect();
    if children.is_empty() {
        json!({ "frame": describe(frame) })
    } else {
        json!({ "frame": describe(frame), "childFrames": children })
    }
}

fn timestamp() -> f64 {
    clock::real() / 1000.0
}

fn report_lifecycle(session: &Session, frame: &Frame, milestone: Milestone) {
    let name = match milestone {
        _ if !session.state.get::<State>().reports_lifecycle.get() => return,
        Milestone::Committed => "init",
        Milestone::DomContentLoaded => "DOMContentLoaded",
        Milestone::Load => "load",
    };
    let (frame_id, loader_id) = (format_id(frame.id), format_id(frame.loading.loader.get()));
    session.emit(
        "Page.lifecycleEvent",
        json!({ "frameId": frame_id, "loaderId": loader_id, "name": name, "timestamp": timestamp() }),
    );
}

fn report_dialog(session: &Session, dialog: &Dialog) {
    let params = json!({
        "url": dialog.url.as_str(),
        "frameId": format_id(dialog.frame),
        "message": dialog.message,
        "type": dialog.kind.as_str(),
        "hasBrowserHandler": false,
        "defaultPrompt": dialog.default_text,
    });
    session.emit("Page.javascriptDialogOpening", params);
}

fn follow(session: &Rc<Session>, event: BrowserEvent) {
    let emit_for = |frame: &Frame, method, mut params: Json| {
        params["frameId"] = format_id(frame.id).into();
        session.emit(method, params);
    };
    match event {
        _ if !session.state.get::<State>().is_enabled.get() => {}
        BrowserEvent::FrameAttached(frame) => {
            emit_for(
                frame,
                "Page.frameAttached",
                json!({ "parentFrameId": frame.parent().map(|parent| format_id(parent.id)) }),
            );
        }
        BrowserEvent::FrameDetached(frame) => emit_for(frame, "Page.frameDetached", json!({ "reason": "remove" })),
        BrowserEvent::NavigationRequested { frame, url } => {
            let params = json!({ "reason": "scriptInitiated", "url": url.as_str(), "disposition": "currentTab" });
            emit_for(frame, "Page.frameRequestedNavigation", params);
        }
        BrowserEvent::NavigationStarted { frame, url, loader } => {
            let params =
                json!({ "url": url.as_str(), "loaderId": format_id(loader), "navigationType": "differentDocument" });
            emit_for(frame, "Page.frameStartedNavigating", params);
            emit_for(frame, "Page.frameStartedLoading", json!({}));
        }
        BrowserEvent::NavigationDropped(frame) => emit_for(frame, "Page.frameStoppedLoading", json!({})),
        BrowserEvent::DocumentOpened(frame) => {
            session.emit("Page.documentOpened", json!({ "frame": describe(frame) }));
            report_lifecycle(session, frame, Milestone::Committed);
        }
        BrowserEvent::Reached { frame, milestone } => {
            report_lifecycle(session, frame, milestone);
            match (milestone, frame.owner().is_none()) {
                (Milestone::Committed, _) => {
                    session.emit("Page.frameNavigated", json!({ "frame": describe(frame), "type": "Navigation" }))
                }
                (Milestone::DomContentLoaded, true) => {
                    session.emit("Page.domContentEventFired", json!({ "timestamp": timestamp() }))
                }
                (Milestone::Load, true) => session.emit("Page.loadEventFired", json!({ "timestamp": timestamp() })),
                _ => {}
            }
            if milestone == Milestone::Load {
                emit_for(frame, "Page.frameStoppedLoading", json!({}));
            }
        }
        BrowserEvent::UrlChanged(frame) => {
            let params = json!({ "url": frame.document().current_url().as_str(), "navigationType": "other" });
            emit_for(frame, "Page.navigatedWithinDocument", params);
        }
        BrowserEvent::WindowOpenRequested { url, name, .. } => {
            session.emit(
                "Page.windowOpen",
                json!({ "url": url.as_str(), "windowName": name, "windowFeatures": [], "userGesture": true }),
            );
        }
        BrowserEvent::DialogOpened { dialog, .. } => report_dialog(session, dialog),
        BrowserEvent::DialogClosed { answer, .. } => {
            session.emit(
                "Page.javascriptDialogClosed",
                json!({ "result": answer.is_some(), "userInput": answer.unwrap_or_default() }),
            );
        }
        _ => {}
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Answer {
    accept: bool,
    prompt_text: Option<String>,
}

async fn handle_dialog(session: Rc<Session>, params: Answer) -> Result<Done> {
    let page = session.page()?;
    let dialog = page.dialog().ok_or_else(|| Error::with_code(Error::INVALID_PARAMS, "No dialog is showing"))?;
    let text = params.prompt_text.filter(|_| dialog.kind == DialogKind::Prompt).unwrap_or_default();
    page.answer_dialog(params.accept.then_some(text));
    Ok(Done {})
}
