//! Narrows what the root template and all its forks can do, for the day that a page breaks out of the engine.

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;

use anyhow::Result;
use landlock::{ABI, Access, AccessFs, Ruleset, RulesetAttr, RulesetCreatedAttr, RulesetStatus, Scope, make_bitflags};
use seccompiler::{
    BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition, SeccompFilter, SeccompRule,
};

/// What the engine and its libraries read of the environment. The root template gets no other variable.
pub fn needs_variable(name: &str) -> bool {
    const NAMES: [&str; 8] = ["HOME", "LANG", "LANGUAGE", "LD_LIBRARY_PATH", "RUST_BACKTRACE", "TMPDIR", "TZ", "TZDIR"];
    const PREFIXES: [&str; 7] = ["FONTCONFIG_", "JSC_", "LC_", "MIMALLOC_", "SSL_CERT_", "XDG_C", "XDG_DATA_"];
    NAMES.contains(&name) || PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Libraries, fonts, time zones, certificates and name resolution.
const SYSTEM_PATHS: &str = "/usr /lib /lib64 /proc /sys/devices/system/cpu /sys/fs/cgroup /sys/kernel/mm /dev/urandom \
    /dev/null /var/cache/fontconfig /etc/fonts /etc/localtime /etc/timezone /etc/ld.so.cache /etc/ssl/certs /etc/ssl/cert.pem \
    /etc/pki/ca-trust /etc/pki/tls/certs /etc/resolv.conf /run/systemd/resolve /etc/hosts /etc/host.conf /etc/gai.conf \
    /etc/nsswitch.conf /etc/services";
const FONTS_IN_HOME: [&str; 4] = [".fonts", ".local/share/fonts", ".config/fontconfig", ".cache/fontconfig"];
const PATH_VARIABLES: [&str; 6] =
    ["FONTCONFIG_FILE", "FONTCONFIG_PATH", "LD_LIBRARY_PATH", "SSL_CERT_DIR", "SSL_CERT_FILE", "TZDIR"];

/// Running programs, reaching into other processes, and the parts of the kernel that a browser has no use for.
const REFUSED_CALLS: [i64; 33] = {
    use libc::*;
    [
        SYS_execve,
        SYS_execveat,
        SYS_ptrace,
        SYS_process_vm_readv,
        SYS_process_vm_writev,
        SYS_pidfd_getfd,
        SYS_setsid,
        SYS_setpgid,
        SYS_listen,
        SYS_unshare,
        SYS_setns,
        SYS_mount,
        SYS_umount2,
        SYS_fsopen,
        SYS_open_tree,
        SYS_move_mount,
        SYS_pivot_root,
        SYS_chroot,
        SYS_open_by_handle_at,
        SYS_bpf,
        SYS_perf_event_open,
        SYS_userfaultfd,
        SYS_io_uring_setup,
        SYS_keyctl,
        SYS_add_key,
        SYS_request_key,
        SYS_init_module,
        SYS_finit_module,
        SYS_delete_module,
        SYS_kexec_load,
        SYS_reboot,
        SYS_swapon,
        SYS_swapoff,
    ]
};

/// Some kernels take every call under a second number, for the x32 ABI, which the library's rules would not match.
const REFUSE_X32: [seccompiler::sock_filter; 3] = {
    use libc::*;
    const X32_BIT: u32 = 1 << 30;
    [
        seccompiler::sock_filter { code: (BPF_LD | BPF_W | BPF_ABS) as u16, jt: 0, jf: 0, k: 0 },
        seccompiler::sock_filter { code: (BPF_JMP | BPF_JGE | BPF_K) as u16, jt: 0, jf: 1, k: X32_BIT },
        seccompiler::sock_filter { code: (BPF_RET | BPF_K) as u16, jt: 0, jf: 0, k: SECCOMP_RET_ERRNO | EPERM as u32 },
    ]
};

/// The process must have one thread. Both parts set `no_new_privs`.
pub(crate) fn enter(shares_files: bool) -> Result<()> {
    if !shares_files {
        tine_web::security::files::close();
    }
    if restrict_files(shares_files)? == RulesetStatus::NotEnforced && !shares_files {
        tracing::warn!("this kernel has no Landlock, so only Tine's own checks keep clients from its files");
    }
    restrict_calls()?;
    keep_mappings_whole()
}

/// Whether the kernel has Landlock. It restricts only the thread that asks.
pub fn has_landlock() -> bool {
    std::thread::spawn(|| restrict_files(true).is_ok_and(|status| status != RulesetStatus::NotEnforced))
        .join()
        .unwrap_or(false)
}

fn restrict_files(shares_files: bool) -> Result<RulesetStatus> {
    let mut rights = make_bitflags!(AccessFs::{ReadFile | ReadDir});
    let mut paths: Vec<PathBuf> = SYSTEM_PATHS.split_whitespace().map(Into::into).collect();
    paths.extend(env::home_dir().iter().flat_map(|home| FONTS_IN_HOME.map(|folder| home.join(folder))));
    paths.extend(
        PATH_VARIABLES.iter().filter_map(env::var_os).flat_map(|list| env::split_paths(&list).collect::<Vec<_>>()),
    );
    if shares_files {
        // A client names any file to upload, and any folder for downloads.
        rights |= make_bitflags!(AccessFs::{WriteFile | Truncate | MakeReg | MakeDir | RemoveFile | RemoveDir});
        paths = vec!["/".into()];
    }
    let ruleset =
        Ruleset::default().handle_access(AccessFs::from_all(ABI::V6))?.scope(Scope::from_all(ABI::V6))?.create()?;
    Ok(ruleset.add_rules(landlock::path_beneath_rules(paths, rights))?.restrict_self()?.ruleset)
}

fn restrict_calls() -> Result<()> {
    let mut rules: BTreeMap<i64, Vec<SeccompRule>> = REFUSED_CALLS.map(|call| (call, Vec::new())).into();
    // Unix sockets lead to the session bus and to container engines. The resolver asks netlink for the host's addresses.
    let is_not = |family: i32| SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, family as u64);
    let is_other_family = [libc::AF_INET, libc::AF_INET6, libc::AF_NETLINK].into_iter().map(is_not);
    rules.insert(libc::SYS_socket, vec![SeccompRule::new(is_other_family.collect::<Result<_, _>>()?)?]);
    let refusal = SeccompAction::Errno(libc::EPERM as u32);
    let filter = SeccompFilter::new(rules, SeccompAction::Allow, refusal, env::consts::ARCH.try_into()?)?;
    let program = [&REFUSE_X32[..], &BpfProgram::try_from(filter)?].concat();
    Ok(seccompiler::apply_filter(&program)?)
}

/// The engine's allocator leaves each free run of pages out of core dumps. That cuts its memory into hundreds of
/// mappings, which every fork would copy and take apart. So only the advice for its vast reservations is followed.
fn keep_mappings_whole() -> Result<()> {
    const RESERVATION_BYTES: u64 = 32 << 20;
    let is_small = SeccompCondition::new(1, SeccompCmpArgLen::Qword, SeccompCmpOp::Lt, RESERVATION_BYTES)?;
    let rule = |advice: i32| {
        let is_advice = SeccompCondition::new(2, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, advice as u64)?;
        SeccompRule::new(vec![is_small.clone(), is_advice])
    };
    let rules = [(libc::SYS_madvise, vec![rule(libc::MADV_DONTDUMP)?, rule(libc::MADV_DODUMP)?])].into();
    let filter =
        SeccompFilter::new(rules, SeccompAction::Allow, SeccompAction::Errno(0), env::consts::ARCH.try_into()?)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
