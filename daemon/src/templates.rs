//! The supervisor's view of its templates.

use std::os::fd::{AsFd, BorrowedFd};
use std::time::Instant;

use anyhow::{Context, Result, anyhow};
use tine_template::{Channel, Derive, PageInfo, Profile, Sockets, Started};
use tokio::io::Interest;
use tokio::io::unix::AsyncFd;
use tokio::sync::OnceCell;

pub struct Template {
    control: AsyncFd<Channel>,
    clients: AsyncFd<Channel>,
    pages: Vec<PageInfo>,
}

impl Template {
    /// Waits until the template has frozen.
    async fn when_started(sockets: Sockets) -> Result<Template> {
        let control = sockets.control.into_async(Interest::READABLE)?;
        control.readable().await?.clear_ready();
        let (report, _) = control.get_ref().receive()?.context("a template crashed while it was starting")?;
        let pages = serde_json::from_slice::<Started>(&report)?.map_err(|reason| anyhow!(reason))?;
        Ok(Template { control, clients: sockets.clients.into_async(Interest::WRITABLE)?, pages })
    }

    async fn derive(&self, profiles: &[Profile], spares: usize) -> Result<Template> {
        let (ours, theirs) = Sockets::pair()?;
        let request = serde_json::to_vec(&Derive { profiles: profiles.to_vec(), spares })?;
        self.control.get_ref().send(&request, &[theirs.control.as_fd(), theirs.clients.as_fd()])?;
        drop(theirs);
        Template::when_started(ours).await
    }

    /// Passes a client's socket to the next free spare.
    pub async fn hand_over(&self, client: BorrowedFd<'_>, request: &[u8]) -> Result<()> {
        let send = |clients: &Channel| clients.send(request, &[client]);
        self.clients.async_io(Interest::WRITABLE, send).await.context("the template has ended")
    }

    /// A template says nothing after it has started, so the socket stirs only when it ends.
    async fn ended(&self) {
        while let Ok(mut guard) = self.control.readable().await
            && !guard.ready().is_read_closed()
        {
            guard.clear_ready();
        }
    }
}

pub struct Templates {
    root: Template,
    profiles: Vec<(Profile, Template)>,
    /// With every profile's page, if there are several. It boots them again, so it waits until it is asked for.
    combined: OnceCell<Template>,
    spares: usize,
}

impl Templates {
    pub async fn boot(root: Sockets, recipes: Vec<Profile>, spares: usize) -> Result<Templates> {
        let root = Template::when_started(root).await?;
        let mut profiles = Vec::new();
        for profile in recipes {
            let started = Instant::now();
            let template = root.derive(std::slice::from_ref(&profile), spares).await?;
            tracing::info!("profile \"{}\" booted in {} ms", profile.name, started.elapsed().as_millis());
            profiles.push((profile, template));
        }
        Ok(Templates { root, profiles, combined: OnceCell::new(), spares })
    }

    pub fn named(&self, name: &str) -> Result<&Template> {
        let known = || self.profiles.iter().map(|(profile, _)| &*profile.name).collect::<Vec<_>>();
        let found = self.profiles.iter().find(|(profile, _)| profile.name == name);
        found
            .map(|(_, template)| template)
            .with_context(|| format!("There is no profile named {name:?}. The profiles are {:?}", known()))
    }

    pub async fn all(&self) -> Result<&Template> {
        match &self.profiles[..] {
            [] => Ok(&self.root),
            [(_, template)] => Ok(template),
            several => {
                let recipes: Vec<Profile> = several.iter().map(|(profile, _)| profile.clone()).collect();
                self.combined.get_or_try_init(|| self.root.derive(&recipes, self.spares)).await
            }
        }
    }

    /// With the name of each page's profile.
    pub fn pages(&self) -> impl Iterator<Item = (&str, &PageInfo)> {
        self.profiles.iter().flat_map(|(profile, template)| template.pages.iter().map(|page| (&*profile.name, page)))
    }

    pub async fn any_ended(&self) {
        let templates = self.profiles.iter().map(|(_, template)| template).chain([&self.root]);
        futures::future::select_all(templates.map(|template| Box::pin(template.ended()))).await;
    }
}
