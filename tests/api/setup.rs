//! The scripts' advice, on stand-ins for other systems' programs.

#![cfg(unix)]

use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

/// What `install_missing` says, where these are the only programs and these scripts are their code.
fn advice(programs: &[(&str, &str)]) -> String {
    let folder = tempfile::tempdir().unwrap();
    for tool in ["awk", "basename", "dirname", "grep"] {
        symlink(format!("/usr/bin/{tool}"), folder.path().join(tool)).unwrap();
    }
    for (name, code) in [("cargo", ""), ("uname", "echo Linux")].iter().chain(programs) {
        let path = folder.path().join(name);
        std::fs::write(&path, format!("#!/bin/sh\n{code}\n")).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o755)).unwrap();
    }
    let script = "set -eo pipefail; source scripts/setup; install_missing m4 libvulkan1 ffmpeg";
    let output = Command::new("/bin/bash").args(["-c", script]).env("PATH", folder.path()).output();
    String::from_utf8(output.unwrap().stderr).unwrap()
}

#[test]
fn each_system_is_told_its_own_names_for_what_it_lacks() {
    let has_m4 = r#"case "$*" in *m4) ;; *) false ;; esac"#;
    let windows = ("uname", "echo MINGW64_NT-10.0");
    let mac = ("uname", "echo Darwin");
    for (programs, wanted) in [
        (&[("dnf", ""), ("rpm", has_m4)][..], "sudo dnf install vulkan-loader ffmpeg\n"),
        (&[("pacman", has_m4)], "sudo pacman -S vulkan-icd-loader ffmpeg\n"),
        (&[mac, ("xcode-select", ""), ("brew", "false")], "brew install ffmpeg\n"),
        (&[mac, ("xcode-select", "false")], "xcode-select --install"),
        (&[windows, ("rustc", "echo x86_64-pc-windows-msvc")], "MSVC one cannot build GMP"),
        (
            &[windows, ("rustc", "echo x86_64-pc-windows-gnu"), ("pacman", has_m4)],
            "pacman -S mingw-w64-ucrt-x86_64-ffmpeg\n",
        ),
    ] {
        assert!(advice(programs).contains(wanted), "{}", advice(programs));
    }
}

#[test]
fn a_library_for_another_architecture_counts_neither_for_nor_against() {
    let on_debian = |listed| {
        let others = [("apt-get", ""), ("sudo", ""), ("env", ""), ("dpkg", "echo amd64")];
        advice(&[&others[..], &[("dpkg-query", listed)]].concat())
    };
    assert_eq!(on_debian("echo amd64 installed; echo i386 installed"), "");
    assert!(on_debian("echo i386 installed").contains("installing m4 libvulkan1 ffmpeg"));
}
