//! Decides who gets in. Templates hold signed-in sessions, and any page that the user's own browser shows can send
//! requests to loopback.

use std::net::{IpAddr, SocketAddr};
use std::path::Path;
use std::rc::Rc;

use anyhow::ensure;
use http::uri::Authority;
use http::{StatusCode, header};
use subtle::ConstantTimeEq;

use crate::connections::Family;
use crate::http::{Head, Reply};

const MIN_TOKEN_LENGTH: usize = 16;

#[derive(Clone)]
pub enum Peer {
    Tcp {
        client: SocketAddr,
        server: SocketAddr,
    },
    /// The socket file's mode has let it in.
    Unix,
    Fork(Rc<Family>),
}

pub struct Token(pub String);

impl Token {
    pub fn read(path: &Path) -> anyhow::Result<Token> {
        let token = crate::config::read_text(path)?.trim().to_owned();
        ensure!(
            token.len() >= MIN_TOKEN_LENGTH && token.bytes().all(|byte| byte.is_ascii_graphic()),
            "{} must hold one word of at least {MIN_TOKEN_LENGTH} ASCII characters. `openssl rand -hex 32` makes one",
            path.display()
        );
        Ok(Token(token))
    }

    fn is_in(&self, head: &Head) -> bool {
        let credentials =
            head.headers().get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let bearer = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .map(|(_, token)| token.trim().into());
        // A token has no space, so one stands for the `+` of Base64.
        let mut given = bearer.into_iter().chain(head.query("token").map(|token| token.replace(' ', "+")));
        given.any(|given: String| given.as_bytes().ct_eq(self.0.as_bytes()).into())
    }
}

/// A name that someone else controls can be pointed at 127.0.0.1, so only these count as this machine.
fn names_loopback(host: &Authority) -> bool {
    let name = host.host().trim_matches(['[', ']']);
    name.eq_ignore_ascii_case("localhost") || name.parse::<IpAddr>().is_ok_and(|address| address.is_loopback())
}

pub fn check(head: &Head, peer: &Peer, token: Option<&Token>) -> Result<(), Reply> {
    let require = |holds: bool, status, text: &str| holds.then_some(()).ok_or_else(|| Reply::text(status, text));
    let is_page = head.headers().contains_key(header::ORIGIN);
    require(!is_page, StatusCode::FORBIDDEN, "Requests with an Origin header are refused: web pages may not connect")?;
    let &Peer::Tcp { client, server } = peer else { return Ok(()) };
    if let Some(token) = token {
        let advice = "The token is missing or wrong. Send it as `Authorization: Bearer TOKEN`, or as `?token=TOKEN`";
        return require(token.is_in(head), StatusCode::UNAUTHORIZED, advice);
    }
    let hosts: Vec<_> =
        head.headers().get_all(header::HOST).iter().map(|host| Authority::try_from(host.as_bytes())).collect();
    let is_local = matches!(&hosts[..], [Ok(host)] if names_loopback(host));
    require(is_local, StatusCode::FORBIDDEN, "The Host header must be localhost or a loopback address")?;
    let is_own_user = crate::peer_user::find(client, server) == Some(nix::unistd::geteuid().as_raw());
    require(
        is_own_user,
        StatusCode::FORBIDDEN,
        "Only the daemon's own user may connect. Start it with --token-file to admit others",
    )
}
