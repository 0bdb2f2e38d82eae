//! Finds which user is at the other end of a loopback TCP connection.

use std::io;
use std::net::{IpAddr, SocketAddr};
use std::os::fd::AsRawFd;

use nix::libc;
use nix::sys::socket::{AddressFamily, MsgFlags, SockFlag, SockProtocol, SockType, recv, send, socket};

const SOCK_DIAG_BY_FAMILY: u16 = 20;
const REQUEST_BYTES: u32 = 72;

/// In the reply: a `nlmsghdr` and an `inet_diag_msg`.
const TYPE_OFFSET: usize = 4;
const STATE_OFFSET: usize = 17;
const USER_OFFSET: usize = 80;
const INODE_OFFSET: usize = 84;
const LISTENING: u8 = 10;

/// `None` if no process holds the client's socket.
pub fn find(client: SocketAddr, server: SocketAddr) -> Option<u32> {
    ask_kernel(client, server).ok().flatten().or_else(|| search_table(client, server))
}

fn octets(address: SocketAddr) -> Vec<u8> {
    match address.ip() {
        IpAddr::V4(ip) => ip.octets().into(),
        IpAddr::V6(ip) => ip.octets().into(),
    }
}

/// <https://man7.org/linux/man-pages/man7/sock_diag.7.html>
fn ask_kernel(client: SocketAddr, server: SocketAddr) -> io::Result<Option<u32>> {
    let family = if client.is_ipv4() { libc::AF_INET } else { libc::AF_INET6 };
    let padded = |address| octets(address).into_iter().chain([0; 12]).take(16).collect::<Vec<u8>>();
    let (no_sequence, any_state, any_interface, no_cookie) = ([0; 8], [0xff; 4], [0; 4], [0xff; 8]);
    let request = [
        &REQUEST_BYTES.to_ne_bytes()[..],
        &SOCK_DIAG_BY_FAMILY.to_ne_bytes(),
        &(libc::NLM_F_REQUEST as u16).to_ne_bytes(),
        &no_sequence,
        &[family as u8, libc::IPPROTO_TCP as u8, 0, 0],
        &any_state,
        &client.port().to_be_bytes(),
        &server.port().to_be_bytes(),
        &padded(client),
        &padded(server),
        &any_interface,
        &no_cookie,
    ];
    let kernel =
        socket(AddressFamily::Netlink, SockType::Datagram, SockFlag::SOCK_CLOEXEC, SockProtocol::NetlinkSockDiag)?;
    send(kernel.as_raw_fd(), &request.concat(), MsgFlags::empty())?;
    let mut reply = [0; 512];
    recv(kernel.as_raw_fd(), &mut reply, MsgFlags::MSG_DONTWAIT)?;
    let word = |offset: usize| u32::from_ne_bytes(std::array::from_fn(|index| reply[offset + index]));
    let is_answer = reply[TYPE_OFFSET..].starts_with(&SOCK_DIAG_BY_FAMILY.to_ne_bytes());
    // A socket that has been closed shows as root's, with no inode.
    Ok((is_answer && reply[STATE_OFFSET] != LISTENING && word(INODE_OFFSET) != 0).then(|| word(USER_OFFSET)))
}

/// Far slower, for kernels without `sock_diag`.
fn search_table(client: SocketAddr, server: SocketAddr) -> Option<u32> {
    let spell = |address: SocketAddr| {
        let words: String =
            octets(address).as_chunks().0.iter().map(|word| format!("{:08X}", u32::from_ne_bytes(*word))).collect();
        format!("{words}:{:04X}", address.port())
    };
    let (table, ends) =
        (if client.is_ipv4() { "/proc/net/tcp" } else { "/proc/net/tcp6" }, [client, server].map(spell));
    std::fs::read_to_string(table).ok()?.lines().find_map(
        |line| match line.split_whitespace().collect::<Vec<_>>()[..] {
            [_, local, remote, _, _, _, _, user, _, inode, ..] if ends == [local, remote] && inode != "0" => {
                user.parse().ok()
            }
            _ => None,
        },
    )
}

#[cfg(test)]
mod tests {
    use std::net::{TcpListener, TcpStream};

    use super::*;

    #[test]
    fn both_ways_find_the_user_until_the_client_closes() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = listener.local_addr().unwrap();
        let stream = TcpStream::connect(server).unwrap();
        let (_accepted, client) = listener.accept().unwrap();
        let both = || [ask_kernel(client, server).unwrap(), search_table(client, server)];
        assert_eq!(both(), [Some(nix::unistd::geteuid().as_raw()); 2]);
        drop(stream);
        assert_eq!(both(), [None; 2]);
    }
}
