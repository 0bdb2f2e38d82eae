//! Dialogs, and the file chooser.

use tine_web::browser::DialogKind;
use tine_web::dom::tree::{dom, node};

use crate::prelude::*;
use crate::script::Handle;

methods!(["Dialog"] {
    "accept" => async |call: &Call, Accept { prompt_text }: Accept| answer(call, Some(prompt_text.unwrap_or_default())),
    "dismiss" => async |call: &Call, _: NoParams| answer(call, None),
});

submit!(Listener(follow));

struct Dialog {
    page: Rc<Page>,
    is_handled: Cell<bool>,
}

#[derive(Default)]
struct OpenDialog(RefCell<Option<Guid>>);

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Accept {
    prompt_text: Option<String>,
}

fn answer(call: &Call, text: Option<String>) -> Result<()> {
    let dialog = call.subject::<Dialog>()?;
    if dialog.is_handled.replace(true) {
        return Err(format!(
            "Cannot {} dialog which is already handled!",
            if text.is_some() { "accept" } else { "dismiss" }
        )
        .into());
    }
    dialog.page.answer_dialog(text);
    Ok(())
}

fn follow(page: &Rc<Page>, event: BrowserEvent) {
    let context = || ContextState::of(&page.context).guid();
    match event {
        BrowserEvent::DialogOpened { dialog, .. } => {
            let is_wanted = PageState::wants(page, "dialog");
            if is_wanted || PageState::is_subscribed(page, "dialogClosed") {
                let (parent, subject) =
                    (super::guid(page), Rc::new(Dialog { page: page.clone(), is_handled: Cell::new(false) }));
                let initializer = json!({ "page": parent, "type": dialog.kind.as_str(), "message": dialog.message, "defaultValue": dialog.default_text });
                let own = parent.create("Dialog", subject, initializer);
                is_wanted.then(|| context().emit("dialog", json!({ "dialog": own })));
                page.state.get::<OpenDialog>().0.replace(Some(own));
            }
            if !is_wanted {
                page.answer_dialog((dialog.kind == DialogKind::BeforeUnload).then(String::new));
            }
        }
        BrowserEvent::DialogClosed { .. } => {
            let Some(own) = page.state.get::<OpenDialog>().0.take() else { return };
            let Ok(dialog) = own.find::<Dialog>() else { return };
            dialog.is_handled.set(true);
            if PageState::is_subscribed(page, "dialogClosed") {
                context().emit("dialogClosed", json!({ "dialog": own }));
            }
        }
        BrowserEvent::FileChooserOpened { input, .. } if PageState::wants(page, "fileChooser") => {
            let is_multiple = dom()[input].attribute(&"multiple".into()).is_some();
            super::guid(page)
                .emit("fileChooser", json!({ "element": Handle::for_node(&node(input)), "isMultiple": is_multiple }));
        }
        _ => {}
    }
}
