//! Files from the client. They stay in memory, so a client never reaches the daemon's disk.

use tine_driver::actions;
use tine_js::Object;
use tine_web::file_api::{BlobData, File};

use super::actions::How;
use crate::page::input::finish;
use crate::prelude::*;
use crate::script::in_page;

methods!(["BrowserContext"] { "createTempFiles" => create_uploads });
methods!(["WritableStream"] {
    "write" => async |call: &Call, Write { binary }: Write| Ok(call.subject::<Upload>()?.content.borrow_mut().extend_from_slice(&binary.0)),
    // The file is whole once it is used.
    "close" => async |_: &Call, _: NoParams| Ok(()),
});
methods!(["Frame", "ElementHandle"] {
    "setInputFiles" => async |call: &Call, files: Files| finish(actions::set_files(call.progress()?, &call.locator()?, files.take()?).await).await,
    "drop" => drop_files,
});

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Upload {
    /// Within its folder, if one is uploaded.
    name: String,
    last_modified_ms: Option<f64>,
    #[serde(skip)]
    content: RefCell<Vec<u8>>,
}

struct Folder {
    name: String,
    files: Vec<Guid>,
}

#[derive(Deserialize)]
struct Write {
    binary: Binary,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CreateUploads {
    root_dir_name: Option<String>,
    items: Vec<Upload>,
}

async fn create_uploads(call: &Call, params: CreateUploads) -> Result<Json> {
    let files: Vec<Guid> =
        params.items.into_iter().map(|item| call.guid.create("WritableStream", Rc::new(item), json!({}))).collect();
    let folder = params
        .root_dir_name
        .map(|name| call.guid.create("WritableStream", Rc::new(Folder { name, files: files.clone() }), json!({})));
    Ok(json!({ "rootDir": folder, "writableStreams": files }))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Payload {
    name: String,
    mime_type: Option<String>,
    buffer: Binary,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", default)]
struct Files {
    payloads: Vec<Payload>,
    streams: Vec<Guid>,
    directory_stream: Option<Guid>,
    local_paths: Vec<String>,
    local_directory: Option<String>,
}

fn type_of(name: &str) -> Option<&'static str> {
    mime_guess::from_path(name).first_raw()
}

fn take_upload(guid: &Guid, folder: Option<&str>) -> Result<Gc<File>> {
    let upload = guid.find::<Upload>()?;
    guid.dispose();
    let path = upload.name.replace('\\', "/");
    let name = path.rsplit('/').next().unwrap_or_default();
    let mut file = File::new(
        BlobData::new(upload.content.take(), type_of(name).unwrap_or_default()),
        name.into(),
        upload.last_modified_ms,
    );
    file.relative_path = folder.map(|folder| format!("{folder}/{path}")).unwrap_or_default();
    Ok(Gc::new(file))
}

impl Files {
    fn take(self) -> Result<Vec<Gc<File>>> {
        if !self.local_paths.is_empty() || self.local_directory.is_some() {
            return Err("localPaths are not allowed when the client is not local".into());
        }
        let folder = self.directory_stream.map(|guid| guid.find::<Folder>()).transpose()?;
        let in_folder =
            folder.iter().flat_map(|folder| folder.files.iter().map(|guid| take_upload(guid, Some(&folder.name))));
        let given = self.payloads.into_iter().map(|Payload { name, mime_type, buffer }| {
            let kind = mime_type
                .as_deref()
                .filter(|kind| !kind.is_empty())
                .or(type_of(&name))
                .unwrap_or("application/octet-stream");
            Ok(Gc::new(File::new(BlobData::new(buffer.0, kind), name, None)))
        });
        given.chain(self.streams.iter().map(|guid| take_upload(guid, None))).chain(in_folder).collect()
    }
}

#[derive(Deserialize)]
struct Dropped {
    #[serde(default)]
    data: Vec<Json>,
}

async fn drop_files(call: &Call, files: Files) -> Result<()> {
    let files = files.take()?;
    if files.is_empty() && call.params::<Dropped>()?.data.is_empty() {
        return Err("At least one of \"files\" or \"data\" must be provided.".into());
    }
    let (element, point) =
        actions::reach(call.progress()?, &call.locator()?, "drop", &call.params::<How>()?.aim()?).await?;
    let realm = element.window().ok_or(tine_driver::Error::UNATTACHED)?.main_realm();
    let [x, y] = [point.x, point.y].map(Value::number);
    if !in_page(
        realm,
        "drop",
        &[element.to_js(realm), Object::array(realm, files).value(), call.params_in(realm)?, x, y],
    )?
    .to_boolean()
    {
        return Err("Drop target did not accept the drop — its dragover handler did not call preventDefault()".into());
    }
    finish(Ok(())).await
}
