//! `scripts/slurm-submit`, on a one-node Slurm of the test's own that listens on loopback.

use crate::{HADAL, command, decoded, hadal, names_in, succeed, wait_until};
use std::fs;
use std::net::TcpListener;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use tempfile::{TempDir, tempdir};

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/slurm-submit");

struct Cluster {
    daemons: Vec<Child>,
    state: TempDir,
}

impl Cluster {
    fn start() -> Self {
        let mut cluster = Self { daemons: Vec::new(), state: tempdir().unwrap() };
        let folder = cluster.state.path().to_owned();
        fs::write(folder.join("slurm.conf"), configuration(&folder)).unwrap();
        succeed(&mut command("/usr/sbin/mungekey", &folder, "--create --keyfile key"));
        let files = ["socket", "key-file=key", "pid-file=pid", "seed-file=seed"];
        let files = files.map(|file| file.split_once('=').unwrap_or((file, file)));
        let flags = files.map(|(flag, name)| format!("--{flag}={}", folder.join(name).display()));
        cluster.run("/usr/sbin/munged", &format!("--foreground --force {}", flags.join(" ")));
        wait_until("munged", || folder.join("socket").exists());
        cluster.run("/usr/sbin/slurmctld", "-D");
        cluster.run("/usr/sbin/slurmd", "-D -N node");
        wait_until("an idle node", || {
            cluster.ask("sinfo", "--noheader --format=%t").trim() == "idle"
        });
        cluster
    }

    fn command(&self, program: &str, folder: &Path, words: &str) -> Command {
        let mut command = command(program, folder, words);
        command.env("SLURM_CONF", self.state.path().join("slurm.conf"));
        command
    }

    fn run(&mut self, daemon: &str, words: &str) {
        let mut daemon = self.command(daemon, self.state.path(), words);
        self.daemons.push(daemon.stderr(Stdio::null()).spawn().expect("Slurm is installed"));
    }

    fn ask(&self, program: &str, words: &str) -> String {
        std::thread::sleep(std::time::Duration::from_millis(300));
        succeed(&mut self.command(program, self.state.path(), words))
    }

    /// Runs the script, waits for its jobs, and gives the join's log.
    fn submit(&self, folder: &Path, output: &str, job: &str) -> String {
        let mut script = self.command(SCRIPT, folder, "4");
        script.arg(output).args(job.split_whitespace()).env("HADAL", HADAL);
        let ids = succeed(script.env("SHARD_OPTIONS", "--cpus-per-task=1 --time=5"));
        wait_until("the jobs", || self.ask("squeue", "--noheader").is_empty());
        let join = ids.split_whitespace().nth(1).unwrap();
        fs::read_to_string(folder.join(format!("hadal-{join}.log"))).unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for daemon in self.daemons.iter_mut().rev() {
            let _ = Command::new("sh").args(["-c", "kill $0", &daemon.id().to_string()]).status();
            let _ = daemon.wait();
        }
    }
}

fn configuration(folder: &Path) -> String {
    let listeners = [(); 2].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    let [controller, node] = listeners.map(|listener| listener.local_addr().unwrap().port());
    let host = succeed(&mut command("hostname", folder, "-s"));
    let (host, folder) = (host.trim(), folder.display());
    format!(
        "ClusterName=test
        SlurmctldHost={host}(127.0.0.1)
        SlurmctldPort={controller}
        SlurmdPort={node}
        CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
        SlurmUser=root
        AuthInfo=socket={folder}/socket
        StateSaveLocation={folder}/state
        SlurmdSpoolDir={folder}/spool
        SlurmctldPidFile={folder}/slurmctld.pid
        SlurmdPidFile={folder}/slurmd.pid
        ProctrackType=proctrack/pgid
        SelectType=select/cons_tres
        SelectTypeParameters=CR_CPU
        SchedulerParameters=batch_sched_delay=0
        SlurmdParameters=config_overrides
        NodeName=node NodeHostname={host} NodeAddr=127.0.0.1 CPUs=4
        PartitionName=all Nodes=node Default=YES\n"
    )
}

#[test]
#[ignore = "needs root, and Debian's slurmctld, slurmd, slurm-client and munge"]
fn slurm_renders_an_array_of_shards_and_then_joins_them() {
    let cluster = Cluster::start();
    for (job, name) in [
        ("video seahorses --size 96x54 --seconds 4 --fps 12", "out.mp4"),
        ("render crab --size 400x300 --samples 4", "out.png"),
    ] {
        let (folder, awkward) = (tempdir().unwrap(), format!("-it's $HOME; %j {name}"));
        let folder = folder.path();
        assert_eq!(cluster.submit(folder, &awkward, job), "");
        assert_eq!(names_in(folder).iter().filter(|name| name.ends_with(".log")).count(), 5);
        fs::rename(folder.join(awkward), folder.join(format!("joined-{name}"))).unwrap();
        succeed(&mut hadal(folder, &format!("{job} -o {name}")));
        assert_eq!(decoded(folder, &format!("joined-{name}")), decoded(folder, name));
    }
    let log = cluster.submit(tempdir().unwrap().path(), "out.mp4", "video nowhere.toml");
    assert!(log.contains("there are no shards"), "{log}");
}
